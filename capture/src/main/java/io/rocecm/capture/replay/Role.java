package io.rocecm.capture.replay;

import java.util.Locale;

/** The end of each captured connection whose place our endpoint takes. */
public enum Role {
    SERVER,
    CLIENT;

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
