#include <tsdl/base.h>

const char *tsdl_version(void)
{
	return PACKAGE_VERSION;
}
