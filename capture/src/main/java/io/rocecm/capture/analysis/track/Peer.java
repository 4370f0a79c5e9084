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

    /** The last frame in which it sent RoCE or InfiniBand. */
    public long lastFrame;

    /** Whether it has sent RoCEv1. */
    public boolean speaksV1;

    public boolean speaksV2;

    /** Whether it has sent a packet whose ICRC is right. */
    public boolean sentSoundIcrc;

    /** The key of the finding about its first bad ICRC, or 0. */
    public long badIcrcFinding;

    /** Whether another host answered it although all its ICRCs were wrong. */
    public boolean badIcrcsTolerated;

    Peer(Host host, long key) {
        this.host = host;
        this.key = key;
    }

    /** Whether each has sent only the version of RoCE that the other has not. */
    public boolean speaksAnotherVersionThan(Peer other) {
        return speaksV1 != speaksV2 && other.speaksV1 == speaksV2 && other.speaksV2 == speaksV1;
    }

    @Override
    public String toString() {
        return host.toString();
    }
}
