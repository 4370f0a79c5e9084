package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.capture.packet.Layer;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.SidrStatus;
import io.rocecm.codec.frame.Bth;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Applies each CM message to its connection. It observes and does not take part, so any message may be missing. */
final class Handshakes {
    private static final int MAX_STALE = 1024;

    /** An attempt that follows a reject 10 this soon is the recovery from it. */
    private static final long RECOVERY_NANOS = 2_000_000_000;

    private final Ledger ledger;
    private final ConnectionTable table;
    private final MessageMatcher matcher;

    /** The latest attempts that drew reject 10. */
    private final ArrayDeque<RoceConnection> stale = new ArrayDeque<>();

    Handshakes(Ledger ledger, ConnectionTable table) {
        this.ledger = ledger;
        this.table = table;
        matcher = new MessageMatcher(ledger, table);
    }

    /** Returns the message's connection, if it has one. */
    @Nullable
    RoceConnection accept(CmPacket message) {
        RoceConnection probed = matcher.probedBy(message);
        if (probed != null) {
            probed.addProbe();
            table.touch(probed);
            return probed;
        }
        ConnectionEnd sender = matcher.senderOf(message);
        if (sender == null) {
            return null;
        }
        if (message.type == MessageType.REP && startsAfresh(sender, message)) {
            sender = restart(sender.connection, message).server;
        }
        RoceConnection connection = sender.connection;
        boolean repeat =
                sender.sent(message.type) > 0 && message.type != MessageType.LAP && message.type != MessageType.APR;
        sender.count(message.type);
        learnServerId(sender, message);
        switch (message.type) {
            case REQ, SIDR_REQ -> request(connection, message);
            case REP -> reply(connection, message);
            case SIDR_REP -> resolve(connection, message);
            case RTU -> ready(connection, message);
            case MRA ->
                connection.extraTime = sender.isClient() ? connection.extraTime : message.field(Mra.SERVICE_TIMEOUT);
            case REJ -> refuse(sender, message);
            case DREQ -> disconnect(sender, message);
            case DREP -> close(sender.other(), message);
            default -> {}
        }
        if (repeat) {
            noteRepeat(sender, message);
        }
        connection.addControl(sender.isClient(), repeat, message.type.name(), message::detail);
        table.touch(connection);
        return connection;
    }

    private static void learnServerId(ConnectionEnd sender, CmPacket message) {
        ConnectionEnd server = sender.connection.server;
        // A REJ of a REQ may carry any local id.
        boolean tells = switch (message.type) {
            case REQ, SIDR_REQ, SIDR_REP -> false;
            case REJ -> sender.isClient() && !message.givesUp();
            default -> true;
        };
        if (tells && !server.idKnown) {
            server.identify(sender.isClient() ? message.remoteId : message.localId);
        }
    }

    private void request(RoceConnection connection, CmPacket message) {
        ConnectionEnd client = connection.client;
        connection.requests++;
        connection.lastRequestFrame = message.frame;
        connection.requestedAgainWhenEstablished |= connection.established;
        client.damage = message.damage;
        if (client.offer != null && !(client.offer.damaged() && message.damage == null)) {
            return;
        }
        if (client.offer == null) {
            connection.server.peer.requests++;
        } else {
            table.unbind(client);
        }
        client.offer = Offer.of(message);
        client.faults = OfferRules.ofRequest(message);
        connection.serviceId = message.serviceId();
        if (connection.sidr) {
            return;
        }
        connection.mtu = Mtu.ofCode(message.field(Req.PATH_MTU)).map(Mtu::bytes).orElse(Offer.UNKNOWN);
        connection.requestTimeout = message.field(Req.REMOTE_RESPONSE_TIMEOUT);
        connection.replyTimeout = message.field(Req.LOCAL_RESPONSE_TIMEOUT);
        connection.nvme = message.nvmeRequest();
        connection.maxRetries = message.field(Req.MAX_CM_RETRIES);
        connection.retryCount = message.field(Req.RETRY_COUNT);
        client.rnrRetries = message.field(Req.RNR_RETRY_COUNT);
        connection.plainTransport = message.field(Req.TRANSPORT_TYPE) <= Req.TRANSPORT_UC;
        if (client.qpn() > Bth.CM_QP) {
            checkQueuePairIsFree(connection, message);
        }
        if (connection.server.offer != null) {
            table.bindQueuePairs(connection);
        }
    }

    private void checkQueuePairIsFree(RoceConnection connection, CmPacket message) {
        ConnectionEnd client = connection.client;
        ConnectionEnd owner = table.owner(client.peer, client.qpn());
        if (owner != null && !owner.connection.isOver()) {
            client.earlier = new ConnectionEnd.Earlier(owner.connection.number, owner.connection.firstFrame);
        }
        RoceConnection former = table.claim(connection);
        if (former == null
                || former.isOver()
                || former.established
                || former.client.id == client.id
                || former.server.peer.answersUnseen) {
            return;
        }
        boolean outOfRetries = former.requests > Math.max(former.maxRetries, 1);
        if (!outOfRetries && former.serviceKey() == connection.serviceKey()) {
            client.earlier = new ConnectionEnd.Earlier(former.number, former.firstFrame);
            connection.twin = former.number;
            former.twin = connection.number;
            connection.raise(
                    FindingCode.RETRY_WITH_NEW_ID,
                    connection.pathKey(),
                    () -> "The " + client + " asked again for QPN " + client.qpn() + " under a new communication id: "
                            + ValueText.hex(former.client.id) + " in frame " + former.firstFrame + ", "
                            + ValueText.hex(client.id) + " in frame " + message.frame + ".",
                    former.firstFrame,
                    message.frame);
        }
    }

    /** A client with fixed ids that restarts sends the very same REQ. Only a different REP shows that it was a new one. */
    private static boolean startsAfresh(ConnectionEnd server, CmPacket reply) {
        return server.connection.requestedAgainWhenEstablished
                && server.offer != null
                && !server.offer.agreesWith(Offer.of(reply));
    }

    private RoceConnection restart(RoceConnection old, CmPacket reply) {
        RoceConnection connection = new RoceConnection(ledger, reply, false);
        connection.client.identify(old.client.id);
        connection.client.offer = old.client.offer;
        connection.client.count(MessageType.REQ);
        connection.serviceId = old.serviceId;
        connection.mtu = old.mtu;
        connection.plainTransport = old.plainTransport;
        table.put(ConnectionTable.clientKey(old.client.peer, old.client.id, false), connection);
        return connection;
    }

    private void reply(RoceConnection connection, CmPacket message) {
        ConnectionEnd server = connection.server;
        Offer first = server.offer;
        Offer reply = Offer.of(message);
        connection.replies++;
        connection.lastReplyNanos = ledger.now();
        server.damage = message.damage;
        server.rnrRetries = message.field(Rep.RNR_RETRY_COUNT);
        if (connection.refusal != null && connection.refusal.byClient() && connection.refusal.isStale()) {
            connection.staleRefusal = connection.refusal;
            connection.refusal = null;
            connection.replies = 1;
            takeReply(connection, reply);
            return;
        }
        if (first == null) {
            timeReply(connection, message);
        }
        if (first == null || (first.damaged() && !reply.damaged() && !connection.established)) {
            // The client missed the REJ and asked again, with more luck.
            if (connection.refusal != null
                    && !connection.refusal.byClient()
                    && connection.lastRequestFrame > connection.refusal.frame()) {
                connection.refusal = null;
            }
            takeReply(connection, reply);
        } else if (!first.agreesWith(reply) && !reply.damaged()) {
            connection.rivalReply = reply;
            connection.raise(
                    FindingCode.CONFLICTING_REPLIES,
                    server.peer.key,
                    () -> "The " + server + " answered one REQ with two different REPs: " + describe(first) + ", then "
                            + describe(reply) + ".",
                    first.frame(),
                    reply.frame());
        }
    }

    private static String describe(Offer reply) {
        return "id " + ValueText.hex(reply.id()) + ", QPN " + reply.qpn() + " and PSN " + reply.psn() + " in frame "
                + reply.frame();
    }

    private void takeReply(RoceConnection connection, Offer reply) {
        ConnectionEnd server = connection.server;
        if (server.offer != null) {
            table.unbind(server);
        }
        server.offer = reply;
        server.identify(reply.id());
        server.faults = OfferRules.ofReply(connection, reply);
        if (connection.refusal == null) {
            table.bindQueuePairs(connection);
        }
    }

    private void timeReply(RoceConnection connection, CmPacket reply) {
        Offer request = connection.client.offer;
        if (request == null || connection.requests == 0) {
            return;
        }
        ledger.requestToReply.add(connection.server.peer, ledger.since(connection.firstNanos));
        if (connection.requests == 1 && request.transactionId() != reply.transactionId() && reply.damage == null) {
            connection.raise(
                    FindingCode.TRANSACTION_ID,
                    connection.server.peer.key,
                    () -> "The " + connection.server + " does not echo the request's transaction id.",
                    reply.frame);
        }
    }

    private void resolve(RoceConnection connection, CmPacket message) {
        if (message.field(SidrRep.STATUS) != SidrStatus.SUCCESS.code()) {
            refuse(connection.server, message);
        } else if (connection.server.offer == null) {
            timeReply(connection, message);
            connection.refusal = null;
            connection.server.offer = Offer.of(message);
            connection.queueKey = message.has(SidrRep.QUEUE_KEY)
                    ? message.packet.get(Layer.MESSAGE, SidrRep.QUEUE_KEY)
                    : Offer.UNKNOWN;
        }
    }

    private void ready(RoceConnection connection, CmPacket message) {
        ConnectionEnd server = connection.server;
        if (connection.client.sent(MessageType.RTU) > 1) {
            connection.rtuDamage = message.damage == null ? null : connection.rtuDamage;
            return;
        }
        connection.rtuDamage = message.damage;
        if (connection.rivalReply != null && message.remoteId != server.id) {
            takeReply(connection, connection.rivalReply);
        }
        connection.established = true;
        if (!stale.isEmpty()) {
            stale.removeIf(refused -> isSettledBy(refused, connection));
        }
        if (server.offer == null) {
            server.peer.answersUnseen |= !server.peer.heard;
            table.bindQueuePairs(connection);
        } else {
            ledger.replyToReady.add(connection.client.peer, ledger.since(server.offer.nanos()));
        }
    }

    private static boolean isSettledBy(RoceConnection refused, RoceConnection established) {
        long later = established.firstNanos - refused.firstNanos;
        refused.recovered = refused.refusal != null
                && refused.refusal.frame() < established.firstFrame
                && later < RECOVERY_NANOS
                && refused.client.peer.key == established.client.peer.key
                && refused.serviceKey() == established.serviceKey();
        return refused.recovered || later >= RECOVERY_NANOS;
    }

    private void refuse(ConnectionEnd sender, CmPacket message) {
        RoceConnection connection = sender.connection;
        if (connection.refusal == null && connection.closer == null) {
            connection.refusal = Refusal.of(message, sender.isClient());
            if (connection.refusal.isStale() && !connection.sidr && connection.twin == 0) {
                stale.addLast(connection);
                if (stale.size() > MAX_STALE) {
                    stale.removeFirst();
                }
            }
        }
    }

    private static void disconnect(ConnectionEnd sender, CmPacket message) {
        int named = message.field(Dreq.REMOTE_QPN);
        int due = sender.other().qpn();
        boolean checkable = named != Offer.UNKNOWN
                && due != Offer.UNKNOWN
                && message.damage == null
                && sender.connection.plainTransport
                && sender.connection.rivalReply == null;
        if (checkable && named != due && sender.sent(MessageType.DREQ) == 1) {
            sender.connection.raise(
                    FindingCode.WRONG_QPN,
                    sender.peer.key,
                    () -> "The DREQ from the " + sender + " names QPN " + named
                            + (named == sender.qpn() ? ", its own," : "") + " where the receiver's QPN " + due
                            + " is due. Linux ignores it.",
                    message.frame);
        }
        close(sender, message);
    }

    private static void close(ConnectionEnd closer, CmPacket message) {
        RoceConnection connection = closer.connection;
        if (connection.closer == null) {
            connection.closer = closer;
            connection.closingFrame = message.frame;
        }
    }

    private static void noteRepeat(ConnectionEnd sender, CmPacket message) {
        sender.connection.raise(
                FindingCode.RETRANSMISSION,
                Keys.of(sender.peer.key, sender.other().peer.key, message.type.attributeId()),
                () -> sender.peer + " sent its " + message.type + " to " + sender.other().peer + " again.",
                message.frame);
    }
}
