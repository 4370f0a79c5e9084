package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.internal.Psn;
import java.util.random.RandomGenerator;

/** The numbers by which both ends know one connection. */
final class ConnectionIds {
    final long startingPsn;
    final long sourcePort;
    long commId;
    long qpn;
    long guid;
    long transactionId;
    /** Made up until the peer tells us, so that a step can speak of a connection that the peer never had. */
    long peerCommId;

    long peerQpn;

    ConnectionIds(long guid, int qpn, RandomGenerator random) {
        this.guid = guid;
        this.qpn = qpn;
        commId = random.nextLong(1, 0xFFFF_FFFFL);
        transactionId = random.nextLong();
        startingPsn = random.nextLong(Psn.COUNT);
        sourcePort = random.nextLong(Udp.FIRST_SOURCE_PORT, 1 << 16);
        peerCommId = random.nextLong(1, 0xFFFF_FFFFL);
        peerQpn = random.nextLong(2, 1 << 24);
    }

    /** Our ids become whatever our REQ or REP says, so that later messages follow a step that overrides them. */
    void followOurs(CmPacket sent) {
        if (sent.type == MessageType.REQ || sent.type == MessageType.REP) {
            commId = sent.get("localCommId");
            qpn = sent.get("localQpn");
            guid = sent.get("localCaGuid");
        }
        if (sent.type == MessageType.REQ) {
            transactionId = sent.get("mad.transactionId");
        }
    }

    /** From the peer's first REQ or REP. */
    void learnFromOffer(CmPacket offer) {
        peerCommId = offer.get("localCommId");
        peerQpn = offer.get("localQpn");
        if (offer.type == MessageType.REQ) {
            transactionId = offer.get("mad.transactionId");
        }
    }

    /** How surely a message is meant for this connection; 0 for not at all. One wrong id must not hide a message. */
    int claim(CmPacket message) {
        String ours = message.has("remoteCommId") ? "remoteCommId" : "requestId";
        return (message.has(ours) && message.get(ours) == commId ? 4 : 0)
                + (message.get("mad.transactionId") == transactionId ? 2 : 0)
                + (message.has("localCommId") && message.get("localCommId") == peerCommId ? 1 : 0);
    }
}
