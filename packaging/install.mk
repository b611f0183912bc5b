# make install, uninstall and dist. Paths here are relative to the prefix, as they are to $(BUILD).
root = "$(DESTDIR)$(PREFIX)"
in_build = $(patsubst $(BUILD)/%,%,$(1))
INSTALLED_PROGRAMS = $(call in_build,$(PROGRAMS)) lib/libctile.so.$(VERSION)
INSTALLED_DATA = $(call in_build,$(PACKAGE_FILES) $(MANUALS)) lib/libctile.a include/ctile.h \
    include/ctile/abi.h $(addprefix share/ctile/,$(wildcard kernels/*.tile))
DOCUMENTS = $(wildcard README.md CHANGELOG.md docs/*.*)
TILEIRAS_FILES = bin/tileiras bin/ptxas lib/libnvvm.so.4 nvvm/libdevice/libdevice.10.bc
DLPACK = include/dlpack/dlpack.h

# $(call copy,MODE,FROM,TO,FILES)
copy = for file in $(4); do install -Dm$(1) $(2)/$$file $(root)/$(3)/$$file || exit; done

install: all $(MANUALS)
	$(call copy,755,$(BUILD),.,$(INSTALLED_PROGRAMS))
	$(call copy,644,$(BUILD),.,$(INSTALLED_DATA))
	$(call copy,644,.,share/doc/ctile,$(DOCUMENTS))
	ln -sf libctile.so.$(VERSION) $(root)/lib/$(SONAME)
	ln -sf $(SONAME) $(root)/lib/libctile.so
# Another package's DLPack header is left in place.
	install -Dm644 $(BUILD)/$(DLPACK) $(root)/include/ctile/dlpack.h
	install -d $(root)/include/dlpack
	test -e $(root)/$(DLPACK) || ln -sf ../ctile/dlpack.h $(root)/$(DLPACK)
ifneq ($(RELOCATABLE),yes)
	{ realpath -ms "$(PREFIX)" | sed 's/[ #]/\\&/g; s/^/prefix=/'; \
	    sed 1d $(BUILD)/lib/pkgconfig/ctile.pc; } >$(root)/lib/pkgconfig/ctile.pc
endif
ifeq ($(COPY_TILEIRAS),yes)
	$(call copy,755,$(TOOLCHAIN)/cuda,libexec/ctile/cuda,$(TILEIRAS_FILES))
endif

uninstall:
	test "$$(readlink $(root)/$(DLPACK))" != ../ctile/dlpack.h || rm $(root)/$(DLPACK)
	$(RM) $(addprefix $(root)/,$(INSTALLED_PROGRAMS) $(INSTALLED_DATA) lib/$(SONAME) \
	    lib/libctile.so include/ctile/dlpack.h $(addprefix share/doc/ctile/,$(DOCUMENTS)) \
	    $(addprefix libexec/ctile/cuda/,$(TILEIRAS_FILES)))
	for folder in include/ctile include/dlpack lib/cmake/ctile libexec/ctile share/ctile \
	    share/doc/ctile; do \
	    test ! -d $(root)/$$folder || find $(root)/$$folder -type d -empty -delete; done

dist:
	mkdir -p $(BUILD)
	git ls-files -z --error-unmatch . >$(BUILD)/dist-files
	tar --null --files-from=$(BUILD)/dist-files --transform='s,^,ctilec-$(VERSION)/,S' \
	    --owner=0 --group=0 --numeric-owner -czf $(BUILD)/ctilec-$(VERSION).tar.gz

.PHONY: install uninstall dist
