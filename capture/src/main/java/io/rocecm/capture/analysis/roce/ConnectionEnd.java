package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.codec.cm.MessageType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One end of a connection. */
final class ConnectionEnd {
    final RoceConnection connection;
    final Peer peer;
    /** Its REQ or REP. */
    @Nullable
    Offer offer;
    /** Its communication id, which later messages tell if the offer is missing. */
    int id;

    boolean idKnown;
    /** Whether the capture holds anything that it sent on this connection. */
    boolean spoke;
    /** What was wrong with the last REQ or REP that it sent. */
    @Nullable
    Damage damage;
    /** What Linux would object to in its offer. */
    List<Fault> faults = List.of();
    /** The connection that still held its QPN when it made the offer. */
    @Nullable
    Earlier earlier;
    /** The requests that it sends, and their responses. */
    @Nullable
    Flow flow;

    /** How often its offer lets its peer repeat a request after an RNR NAK. */
    int rnrRetries = Offer.UNKNOWN;

    /** A count from 0 to 15 for each attribute id from REQ to APR, in four bits each. */
    private long sent;

    /** Names another connection without keeping it in memory. */
    record Earlier(long number, long frame) {}

    ConnectionEnd(RoceConnection connection, Peer peer) {
        this.connection = connection;
        this.peer = peer;
    }

    @SuppressWarnings("ReferenceEquality")
    boolean isClient() {
        return this == connection.client;
    }

    ConnectionEnd other() {
        return isClient() ? connection.server : connection.client;
    }

    void identify(int commId) {
        id = commId;
        idKnown = true;
    }

    int qpn() {
        return offer == null ? Offer.UNKNOWN : offer.qpn();
    }

    /** The PSN that it advertised: the first that it expects, and so the first that its peer sends. */
    int advertisedPsn() {
        return offer == null ? Offer.UNKNOWN : offer.psn();
    }

    /** How many READs it may have outstanding. The REP settles that for both sides. */
    int maxReadsOut() {
        Offer reply = connection.server.offer;
        if (reply == null) {
            return Offer.UNKNOWN;
        }
        return isClient() ? reply.responderResources() : reply.initiatorDepth();
    }

    Flow flow() {
        if (flow == null) {
            flow = new Flow(this);
        }
        return flow;
    }

    /** How often it sent this message, up to 15. */
    int sent(MessageType type) {
        return (int) (sent >>> shift(type)) & 0xF;
    }

    void count(MessageType type) {
        spoke = true;
        sent += sent(type) < 0xF ? 1L << shift(type) : 0;
    }

    private static int shift(MessageType type) {
        return 4 * (type.attributeId() - MessageType.REQ.attributeId());
    }

    String role() {
        return isClient() ? "client" : "server";
    }

    /** {@code client 192.0.2.1}. */
    @Override
    public String toString() {
        return role() + " " + peer;
    }
}
