#include <criterion/criterion.h>
#include <string.h>
#include <tsdl/lint.h>
#include <tsdl/metadata.h>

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
