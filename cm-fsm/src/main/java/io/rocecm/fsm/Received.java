package io.rocecm.fsm;

import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.internal.MadBuffer;
import java.net.InetAddress;

/** A MAD, with the addresses between which it travelled. */
public record Received(InetAddress source, InetAddress destination, Mad mad) {
    long transactionId() {
        return mad.header().transactionId();
    }

    boolean travelledOn(Entry entry) {
        return source.equals(entry.peerHost()) && destination.equals(entry.localHost());
    }

    /** An empty answer, for a message that belongs to no connection of ours. */
    MadBuffer draftAnswer(MessageType type) {
        return new MadBuffer(destination, source, type, transactionId());
    }
}
