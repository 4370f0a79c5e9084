package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.ConnectionReport;
import io.rocecm.capture.analysis.Protocol;
import io.rocecm.capture.analysis.Term;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.Track;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.capture.packet.Encapsulation;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.nvme.NvmeRequest;
import java.util.EnumMap;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** What the capture has shown of one CM connection or SIDR exchange. {@link Handshakes} fills it in. */
final class RoceConnection extends Track {
    final ConnectionEnd client;
    final ConnectionEnd server;
    final boolean sidr;
    final boolean infiniBand;
    /** Where {@link ConnectionTable} files it. */
    long key;

    // From the request.
    long serviceId;
    int mtu = Offer.UNKNOWN;
    int requestTimeout = Offer.UNKNOWN;
    int replyTimeout = Offer.UNKNOWN;
    int maxRetries = Offer.UNKNOWN;
    int retryCount = Offer.UNKNOWN;

    @Nullable
    NvmeRequest nvme;
    /** False for XRC and RD, whose packets do not go to the advertised QPNs. */
    boolean plainTransport = true;

    int requests;
    int replies;
    long lastRequestFrame;
    long lastReplyNanos;
    /** The service timeout of the server's MRA. */
    int extraTime = Offer.UNKNOWN;
    /** A second, different REP, until the client shows which one it took. */
    @Nullable
    Offer rivalReply;
    /** Whether the client acted on a REP: by an RTU, or by data that overtook it. */
    boolean established;

    /** What is wrong with its RTUs, unless one was sound. */
    @Nullable
    Damage rtuDamage;

    boolean requestedAgainWhenEstablished;
    /** Whether its id was that of a connection that the server still had. */
    boolean idInUse;
    /** False if it began with a message that either side may send. */
    boolean rolesKnown = true;

    long queueKey = Offer.UNKNOWN;

    @Nullable
    Refusal refusal;
    /** A client's reject 10 that the server has answered with another REP. */
    @Nullable
    Refusal staleRefusal;

    /** Whether it drew reject 10, and the client's next attempt succeeded. */
    boolean recovered;

    /** Whether a side has sent a keep-alive probe. */
    boolean probed;

    /** The other connection, if a REQ was retried under a new id; or 0. */
    long twin;

    /** The side that sent the first DREQ. */
    @Nullable
    ConnectionEnd closer;

    long closingFrame;
    /** The connection that took over one of its queue pairs, or 0. */
    long successor;

    RoceConnection(Ledger ledger, CmPacket first, boolean fromClient) {
        super(ledger);
        client = new ConnectionEnd(this, fromClient ? first.source : first.destination);
        server = new ConnectionEnd(this, fromClient ? first.destination : first.source);
        sidr = first.isSidr();
        infiniBand = first.packet.encapsulation() == Encapsulation.INFINIBAND;
    }

    /** Whether a side has refused or begun to disconnect. */
    boolean isOver() {
        return refusal != null || closer != null || successor != 0 || (sidr && server.offer != null);
    }

    /** Whether a DREQ still waits for its DREP. */
    boolean isClosing() {
        return awaitsDrep(client) || awaitsDrep(server);
    }

    private static boolean awaitsDrep(ConnectionEnd side) {
        return side.sent(MessageType.DREQ) > 0 && side.other().sent(MessageType.DREP) == 0;
    }

    /** Groups findings that concern one service. */
    long serviceKey() {
        return Keys.of(server.peer.key, serviceId);
    }

    /** Groups findings that concern one pair of hosts. */
    long pathKey() {
        return Keys.of(client.peer.key, server.peer.key);
    }

    /** The server's address and port, or service id. */
    String service() {
        boolean portless = port().isEmpty() && serviceId != 0;
        return ValueText.address(server.peer.host, port())
                + (portless ? " for service " + ServiceId.describe(serviceId) : "");
    }

    @Override
    protected Protocol protocol() {
        return infiniBand ? Protocol.IB : Protocol.ROCE;
    }

    @Override
    public OptionalInt port() {
        return ServiceId.isIpCm(serviceId) ? OptionalInt.of(ServiceId.port(serviceId)) : OptionalInt.empty();
    }

    @Override
    protected OptionalInt rejectReason() {
        return refusal == null || sidr || refusal.code() == Offer.UNKNOWN
                ? OptionalInt.empty()
                : OptionalInt.of(refusal.code());
    }

    @Override
    protected ConnectionReport.End end(boolean ofClient) {
        ConnectionEnd side = ofClient ? client : server;
        Map<Term, Long> terms = new EnumMap<>(Term.class);
        putKnown(terms, Term.QPN, side.qpn());
        putKnown(terms, Term.SEND_PSN, side.other().advertisedPsn());
        putKnown(terms, Term.MTU, ofClient || server.offer != null ? mtu : Offer.UNKNOWN);
        putKnown(terms, Term.MAX_READS_OUT, side.maxReadsOut());
        putKnown(terms, Term.MAX_READS_IN, side.other().maxReadsOut());
        putKnown(terms, Term.QUEUE_KEY, ofClient ? Offer.UNKNOWN : queueKey);
        if (ofClient && client.offer != null && server.offer == null) {
            putKnown(terms, Term.MAX_READS_OUT, client.offer.initiatorDepth());
            putKnown(terms, Term.MAX_READS_IN, client.offer.responderResources());
        }
        if (ofClient && nvme != null) {
            putKnown(terms, Term.NVME_QUEUE, nvme.queueId());
            putKnown(terms, Term.NVME_RECEIVE_SIZE, nvme.hostReceiveQueueSize());
            putKnown(terms, Term.NVME_SEND_SIZE, nvme.hostSendQueueSize());
        }
        if (!ofClient && server.offer == null && !established) {
            terms.clear();
        }
        return new ConnectionReport.End(side.peer.host, terms);
    }

    private static void putKnown(Map<Term, Long> terms, Term term, long value) {
        if (value != Offer.UNKNOWN) {
            terms.put(term, value);
        }
    }
}
