#include <criterion/criterion.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <tsdl/lint.h>
#include <tsdl/metadata.h>

#include "lint/fix.h"

static tsdl_metadata *compile(void)
{
	static const char text[] = "/* CTF 1.8 */\n"
				   "trace { major = 1; minor = 8; byte_order = le; };\n"
				   "struct s { string a; string _a; nothing b; };\n";
	tsdl_metadata_options options = { .size = sizeof options, .keep_invalid = true };

	return tsdl_metadata_parse(text, strlen(text), "text", &options, NULL);
}

Test(lint, findings_outlive_their_metadata)
{
	tsdl_metadata *metadata = compile();
	tsdl_diagnostics *list = tsdl_lint_metadata(metadata, NULL, NULL);

	cr_assert_eq(tsdl_diagnostics_count(tsdl_metadata_diagnostics(metadata)), 1);
	tsdl_metadata_unref(metadata);
	cr_assert_eq(tsdl_diagnostics_count(list), 2);
	cr_assert_str_eq(tsdl_diagnostic_check(tsdl_diagnostics_at(list, 0)), "name-clash");
	cr_assert_str_eq(tsdl_diagnostic_check(tsdl_diagnostics_at(list, 1)), "unknown-type");
	tsdl_diagnostics_free(list);
}

Test(lint, an_unknown_check_cannot_be_disabled)
{
	const char *const names[] = { "name-clash", "no-such-check", NULL };
	tsdl_lint_options options = { .size = sizeof options, .disabled_checks = names };
	tsdl_error *error = NULL;

	cr_assert_null(tsdl_lint_path("absent", &options, &error));
	cr_assert_eq(tsdl_error_get_code(error), TSDL_ERROR_ARGUMENT);
	tsdl_error_free(error);
}

Test(lint, the_catalogue_holds_only_checks_of_lint)
{
	const tsdl_check *check = tsdl_check_find("reserved-word");

	cr_assert_eq(tsdl_check_severity(check), TSDL_SEVERITY_ERROR);
	cr_assert_eq(tsdl_check_get_effect(check), TSDL_CHECK_READER_WARNS);
	cr_assert_null(tsdl_check_find("write-failed"));
	cr_assert_not_null(tsdl_check_at(tsdl_check_count() - 1));
	cr_assert_null(tsdl_check_at(tsdl_check_count()));
}

static tsdl_metadata *compile_event(const char *fields)
{
	char text[200];
	tsdl_metadata_options options = { .size = sizeof options, .keep_invalid = true };

	snprintf(text, sizeof text,
		 "/* CTF 1.8 */ trace { major = 1; minor = 8; byte_order = le; };"
		 "event { name = e; fields := struct { %s }; };",
		 fields);
	return tsdl_metadata_parse(text, strlen(text), "text", &options, NULL);
}

Test(lint, a_buffer_is_fixed_and_keeps_its_meaning)
{
	tsdl_metadata *metadata = compile_event("string align");
	struct fixed_text fixed = fix_text(metadata, NULL);
	tsdl_diagnostics *changes = tsdl_metadata_compare(metadata, fixed.metadata, NULL);

	cr_assert_not_null(strstr(tsdl_metadata_text(metadata, NULL), "{ string align }"));
	tsdl_metadata_unref(metadata);
	cr_assert_not_null(strstr(tsdl_metadata_text(fixed.metadata, NULL), "{ string _align; }"));
	cr_assert_eq(tsdl_diagnostics_count(changes), 0);
	tsdl_diagnostics_free(changes);
	fixed_text_clear(&fixed);
}

Test(lint, invalid_metadata_cannot_be_compared)
{
	tsdl_metadata *sound = compile_event("string a;"), *invalid = compile_event("nothing a;");
	tsdl_error *error = NULL;

	cr_assert_null(tsdl_metadata_compare(sound, invalid, &error));
	cr_assert_eq(tsdl_error_get_code(error), TSDL_ERROR_METADATA);
	tsdl_error_free(error);
	tsdl_metadata_unref(sound);
	tsdl_metadata_unref(invalid);
}

static int refuse(void *data, const void *bytes, size_t size)
{
	(void)data, (void)bytes, (void)size;
	return ENOSPC;
}

Test(lint, a_report_fails_with_its_sink)
{
	tsdl_error *error = NULL;

	cr_assert_not(tsdl_lint_write_report(NULL, 0, TSDL_REPORT_SARIF,
					     &(tsdl_sink){ refuse, NULL }, &error));
	cr_assert_eq(tsdl_error_errno(error), ENOSPC);
	tsdl_error_free(error);
}

Test(lint, standard_input_cannot_be_fixed_in_place)
{
	tsdl_error *error = NULL;

	cr_assert_null(tsdl_lint_fix_path("-", NULL, NULL, NULL, &error));
	cr_assert_eq(tsdl_error_get_code(error), TSDL_ERROR_ARGUMENT);
	tsdl_error_free(error);
}
