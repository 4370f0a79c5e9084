# librocecm. `make install` honours PREFIX, LIBDIR and DESTDIR; to cross-compile, set CC, AR and PKG_CONFIG.
VERSION = 0.2.0
SONAME = librocecm.so.0

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
BUILD ?= target
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g -Wall -Wextra

json = $(or $(shell $(PKG_CONFIG) $(1) json-c),$(error json-c is missing: install libjson-c-dev and pkg-config))
objects = $(patsubst src/%.c,$(BUILD)/%.o,$(wildcard src/*.c))

all: $(BUILD)/librocecm.a $(BUILD)/$(SONAME)

$(BUILD)/%.o: src/%.c src/internal.h include/rocecm.h
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -fPIC -fvisibility=hidden -Iinclude $(call json,--cflags) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/librocecm.a: $(objects)
	$(AR) rcs $@ $^

$(BUILD)/$(SONAME): $(objects)
	$(CC) -shared -Wl,-soname,$(SONAME) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(call json,--libs)

install: all
	install -d "$(DESTDIR)$(INCLUDEDIR)" "$(DESTDIR)$(LIBDIR)/pkgconfig"
	install -m 644 include/rocecm.h "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 $(BUILD)/librocecm.a $(BUILD)/$(SONAME) "$(DESTDIR)$(LIBDIR)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/librocecm.so"
	sed -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|; /dir=/s| |\\ |g' \
		rocecm.pc.in >"$(DESTDIR)$(LIBDIR)/pkgconfig/rocecm.pc"

clean:
	rm -rf $(BUILD)

.PHONY: all install clean
