EXTRA_DIST += \
	tools/package \
	tools/packaging/debian \
	tools/packaging/tsdlConfig.cmake.in \
	tools/packaging/tsdlConfigVersion.cmake.in \
	tools/python/src/tsdl/_command.py

# The folders are known only when installing, since `make install` may be given other ones.
cmakedir = $(libdir)/cmake/tsdl
install-data-hook:
	$(MKDIR_P) '$(DESTDIR)$(cmakedir)'
	for name in tsdlConfig.cmake tsdlConfigVersion.cmake; do \
		sed -e 's|[@]libdir@|$(libdir)|; s|[@]includedir@|$(includedir)|' \
			-e 's|[@]PACKAGE_VERSION@|$(PACKAGE_VERSION)|' \
			"$(srcdir)/tools/packaging/$$name.in" >"$(DESTDIR)$(cmakedir)/$$name" && \
		chmod 644 "$(DESTDIR)$(cmakedir)/$$name" || exit; done
uninstall-hook:
	rm -f '$(DESTDIR)$(cmakedir)/tsdlConfig.cmake' '$(DESTDIR)$(cmakedir)/tsdlConfigVersion.cmake'
