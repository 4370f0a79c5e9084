package io.rocecm.testkit.conform;

import io.rocecm.codec.frame.Frame;

/** Anything that passes between the tester and the peer. Its {@code toString} is its line in a transcript. */
sealed interface Packet permits CmPacket, TransportPacket {
    static Packet of(Frame frame) {
        return CmPacket.of(frame).<Packet>map(message -> message).orElseGet(() -> new TransportPacket(frame));
    }

    /** What it is, in a few words and without its ids. */
    String title();
}
