package io.rocecm.capture.analysis;

/**
 * A value that the handshake gives one side of a connection or, without a reply, that the client asked for. Later
 * releases may add more.
 */
public enum Term {
    QPN("qpn", "QPN"),
    /** The PSN of the side's first request, which is the one that its peer advertised. */
    SEND_PSN("sendPsn", "sends from PSN"),
    /** In bytes. */
    MTU("mtu", "MTU"),
    /** How many READs and atomics the side may have outstanding. */
    MAX_READS_OUT("maxReadsOut", "reads out"),
    /** How many of its peer's it serves at once. */
    MAX_READS_IN("maxReadsIn", "reads in"),
    /** Of a SIDR service. */
    QUEUE_KEY("queueKey", "Q_Key"),
    /** The queue that an NVMe over Fabrics host asks for; 0 is the admin queue. */
    NVME_QUEUE("nvmeQueue", "NVMe queue"),
    NVME_RECEIVE_SIZE("nvmeReceiveSize", "receive size"),
    /** One less than the number of entries. */
    NVME_SEND_SIZE("nvmeSendSize", "send size");

    private final String id;
    private final String label;

    Term(String id, String label) {
        this.id = id;
        this.label = label;
    }

    /** The name in JSON. */
    public String id() {
        return id;
    }

    /** The words that go before the value. */
    public String label() {
        return label;
    }
}
