package io.rocecm.capture.packet;

/** What carries an InfiniBand transport packet. Later releases may add more. */
public enum Encapsulation {
    ROCE_V2("RoCEv2"),
    ROCE_V1("RoCEv1"),
    INFINIBAND("InfiniBand"),
    /** Hex that starts at the BTH or the MAD does not tell, and other traffic has none. */
    UNKNOWN("unknown");

    private final String text;

    Encapsulation(String text) {
        this.text = text;
    }

    /** The name as people write it. */
    public String text() {
        return text;
    }
}
