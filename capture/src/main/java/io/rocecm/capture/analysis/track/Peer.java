package io.rocecm.capture.analysis.track;

import io.rocecm.capture.packet.Host;

/** What is known of one host across its connections. */
public final class Peer {
    public final Host host;
    public final long key;
    /** Whether the capture holds any RDMA packet from it. */
    public boolean heard;
    /** Whether others acted on answers from it that the capture lacks. */
    public boolean answersUnseen;
    /** How many connections were asked of it. */
    public long requests;

    Peer(Host host, long key) {
        this.host = host;
        this.key = key;
    }

    @Override
    public String toString() {
        return host.toString();
    }
}
