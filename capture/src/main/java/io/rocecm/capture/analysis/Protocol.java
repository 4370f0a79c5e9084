package io.rocecm.capture.analysis;

import java.util.Locale;

/** What a captured connection ran on. Later releases may add more. */
public enum Protocol {
    /** RoCEv2 or RoCEv1, and hex that does not show its outer headers. */
    ROCE,
    /** Native InfiniBand. */
    IB,
    IWARP;

    /** The name in reports. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
