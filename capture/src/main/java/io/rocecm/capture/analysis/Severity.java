package io.rocecm.capture.analysis;

import java.util.Locale;

/** How much a finding matters, worst first. */
public enum Severity {
    /** A connection failed, or a packet breaks a rule. */
    ERROR,
    /** Something is suspect, or limits what the analysis can tell. */
    WARNING,
    /** Worth knowing, and no fault. */
    NOTE;

    /** The name in reports. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
