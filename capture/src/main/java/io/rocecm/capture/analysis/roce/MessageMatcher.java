package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.capture.packet.Layer;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.Timeouts;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which connection a CM message belongs to, and which side sent it. */
final class MessageMatcher {
    private static final long SHORTEST_KEEP_ALIVE_NANOS = 100_000_000;

    /** When a retry comes, in timeouts. Linux rounds down, and adds the path's delay. */
    private static final double EARLIEST_RETRY = 0.88;

    private static final double LATEST_RETRY = 1.12;

    private final Ledger ledger;
    private final ConnectionTable table;
    /** The latest request of each client, in a slot that its address chooses. */
    private final @Nullable RoceConnection[] latest = new RoceConnection[256];

    MessageMatcher(Ledger ledger, ConnectionTable table) {
        this.ledger = ledger;
        this.table = table;
    }

    /** The sender, on a new connection if need be; null if the message should be passed over. */
    @Nullable
    ConnectionEnd senderOf(CmPacket message) {
        return switch (message.type) {
            case REQ, SIDR_REQ -> requester(message);
            case SIDR_REP -> resolver(message);
            default -> follower(message);
        };
    }

    /** The established connection that a keep-alive probe, or the answer to one, is about. A probe is a REP. */
    @Nullable
    RoceConnection probedBy(CmPacket message) {
        boolean probe = message.type == MessageType.REP;
        if ((!probe && message.type != MessageType.RTU) || message.damage != null) {
            return null;
        }
        RoceConnection asClient =
                established(byClient(message.source, message.localId), message.destination, message.remoteId);
        RoceConnection asServer =
                established(byClient(message.destination, message.remoteId), message.source, message.localId);
        RoceConnection connection = asClient == null ? asServer : asClient;
        if (connection == null) {
            return null;
        }
        if (probe) {
            connection.probed |= asServer == null || isProbeOfServer(connection, message);
        }
        return connection.probed ? connection : null;
    }

    /** A server that lacks the RTU sends the very same REP, but at the timeout that the REQ gave it. */
    private boolean isProbeOfServer(RoceConnection connection, CmPacket message) {
        Offer reply = connection.server.offer;
        if (reply == null
                || !reply.agreesWith(Offer.of(message))
                || connection.requestedAgainWhenEstablished
                || connection.client.sent(MessageType.RTU) == 0
                || connection.rtuDamage != null) {
            return false;
        }
        long gap = ledger.now() - connection.lastReplyNanos;
        double timeouts = (double) gap
                / (double) Timeouts.toNanos(
                        connection.replyTimeout > 0 ? connection.replyTimeout : ConnectionVerdict.USUAL_TIMEOUT);
        return (gap >= SHORTEST_KEEP_ALIVE_NANOS && (timeouts < EARLIEST_RETRY || timeouts > LATEST_RETRY))
                || (connection.maxRetries > 0 && connection.replies > connection.maxRetries);
    }

    private static @Nullable RoceConnection established(
            @Nullable RoceConnection connection, Peer server, int serverId) {
        return connection != null
                        && connection.established
                        && connection.server.peer.key == server.key
                        && connection.server.id == serverId
                ? connection
                : null;
    }

    private ConnectionEnd requester(CmPacket request) {
        long key = ConnectionTable.clientKey(request.source, request.localId, request.isSidr());
        RoceConnection known = table.get(key);
        if (known != null && repeats(request, known)) {
            return known.client;
        }
        RoceConnection connection = new RoceConnection(ledger, request, true);
        connection.idInUse = known != null
                && known.established
                && !known.isOver()
                && known.server.peer.key == request.destination.key;
        connection.client.identify(request.localId);
        table.put(key, connection);
        latest[slot(request.source)] = connection;
        return connection.client;
    }

    private static boolean repeats(CmPacket request, RoceConnection known) {
        Offer first = known.client.offer;
        if (known.closer != null || known.server.peer.key != request.destination.key) {
            return false;
        }
        if (first == null) {
            return !known.established && !known.isOver();
        }
        Offer again = Offer.of(request);
        boolean doubtful = first.damaged() || again.damaged();
        // Some stacks number every transmission, so only after an answer does a new transaction id mean a new attempt.
        boolean answered = known.isOver() || known.established;
        return first.agreesWith(again)
                && (doubtful || known.serviceId == request.serviceId())
                && (!answered || first.transactionId() == again.transactionId());
    }

    private @Nullable ConnectionEnd resolver(CmPacket reply) {
        long key = ConnectionTable.clientKey(reply.destination, reply.localId, true);
        RoceConnection connection = table.get(key);
        if (connection == null && reply.damage == null) {
            connection = new RoceConnection(ledger, reply, false);
            connection.serviceId = reply.packet.get(Layer.MESSAGE, SidrRep.SERVICE_ID);
            table.put(key, connection);
        }
        return connection == null ? null : connection.server;
    }

    private @Nullable ConnectionEnd follower(CmPacket message) {
        RoceConnection asClient = message.mayBeFromClient() ? byClient(message.source, message.localId) : null;
        RoceConnection asServer = message.mayBeFromServer() ? byClient(message.destination, message.remoteId) : null;
        boolean clientFits = asClient != null && hasServerId(asClient, message.remoteId);
        boolean serverFits = asServer != null && hasServerId(asServer, message.localId);
        if (asClient != null && clientFits && !(serverFits && soundsLikeServer(message, asClient))) {
            return asClient.client;
        }
        if (asServer != null && serverFits) {
            return asServer.server;
        }
        long pair = ConnectionTable.pairKey(message.source, message.localId, message.destination, message.remoteId);
        RoceConnection paired = table.get(pair);
        boolean teardown = message.type == MessageType.DREQ || message.type == MessageType.DREP;
        // The ids of an earlier connection may be in use again, so its claim is the stronger only for a teardown.
        ConnectionEnd loose = looseFit(message, asClient, asServer);
        if (loose != null && !(teardown && (paired != null || table.hasDeparted(pair)))) {
            return loose;
        }
        if (paired != null) {
            boolean fromClient = paired.client.id == message.localId && paired.client.peer.key == message.source.key;
            return fromClient ? paired.client : paired.server;
        }
        if (table.hasDeparted(pair) || message.damage != null || isMisaddressed(message)) {
            return null;
        }
        return message.type == MessageType.LAP || message.type == MessageType.APR ? null : adopt(message, pair);
    }

    private @Nullable RoceConnection byClient(Peer client, int id) {
        return table.get(ConnectionTable.clientKey(client, id, false));
    }

    private static boolean hasServerId(RoceConnection connection, int id) {
        return (connection.server.idKnown && connection.server.id == id)
                || (connection.rivalReply != null && connection.rivalReply.id() == id);
    }

    /** Settles a message whose two addresses and two ids are equal. */
    private static boolean soundsLikeServer(CmPacket message, RoceConnection connection) {
        if (message.type == MessageType.DREQ) {
            return message.field(Dreq.REMOTE_QPN) != connection.server.qpn();
        }
        return message.type != MessageType.DREP || connection.client.sent(MessageType.DREQ) > 0;
    }

    /** A match on the client's id alone, which is all that there is until the server has told its own. */
    private static @Nullable ConnectionEnd looseFit(
            CmPacket message, @Nullable RoceConnection asClient, @Nullable RoceConnection asServer) {
        boolean answer =
                message.type == MessageType.REP || message.type == MessageType.REJ || message.type == MessageType.MRA;
        if (asServer != null && asServer.closer == null && (answer || isUnanswered(asServer, message.source))) {
            return asServer.server;
        }
        if (asClient != null && (message.givesUp() || isUnanswered(asClient, message.destination))) {
            return asClient.client;
        }
        return null;
    }

    private static boolean isUnanswered(RoceConnection connection, Peer server) {
        return !connection.server.idKnown && connection.server.peer.key == server.key;
    }

    /** Reports a message that was plainly meant for a known connection, but has the wrong ids. */
    private boolean isMisaddressed(CmPacket message) {
        ConnectionEnd sender = swappedSender(message);
        if (sender == null) {
            sender = message.type == MessageType.DREP ? senderByOneId(message) : senderByTransaction(message);
        }
        if (sender == null) {
            return false;
        }
        ConnectionEnd side = sender;
        ConnectionEnd receiver = side.other();
        boolean swapped = message.localId == receiver.id;
        side.connection.raise(
                FindingCode.WRONG_COMM_ID,
                Keys.of(side.peer.key, message.type.attributeId()),
                () -> "The " + message.type + " from the " + side + " has local id " + ValueText.hex(message.localId)
                        + " and remote id " + ValueText.hex(message.remoteId)
                        + (swapped
                                ? ", the wrong way round"
                                : ", where " + (side.idKnown ? ValueText.hex(side.id) + " and " : "remote id ")
                                        + ValueText.hex(receiver.id) + " should be")
                        + ", so its receiver cannot match it.",
                message.frame);
        side.spoke = true;
        side.connection.addControl(side.isClient(), false, message.type.name(), () -> "wrong ids");
        return true;
    }

    private @Nullable ConnectionEnd swappedSender(CmPacket message) {
        RoceConnection asClient = message.mayBeFromClient() ? byClient(message.source, message.remoteId) : null;
        if (asClient != null
                && hasServerId(asClient, message.localId)
                && asClient.server.peer.key == message.destination.key) {
            return asClient.client;
        }
        RoceConnection asServer = message.mayBeFromServer() ? byClient(message.destination, message.localId) : null;
        boolean fits = asServer != null
                && hasServerId(asServer, message.remoteId)
                && asServer.server.peer.key == message.source.key;
        return asServer != null && fits ? asServer.server : null;
    }

    /** The side that owes a DREP, if this one has either id right. */
    private @Nullable ConnectionEnd senderByOneId(CmPacket drep) {
        return Stream.of(
                        byClient(drep.destination, drep.remoteId),
                        byClient(drep.source, drep.localId),
                        latest[slot(drep.destination)],
                        latest[slot(drep.source)])
                .filter(Objects::nonNull)
                .flatMap(connection -> Stream.of(connection.client, connection.server))
                .filter(side -> side.peer.key == drep.source.key
                        && side.other().peer.key == drep.destination.key
                        && side.other().sent(MessageType.DREQ) > 0
                        && side.sent(MessageType.DREP) == 0
                        && (side.id == drep.localId || side.other().id == drep.remoteId))
                .findFirst()
                .orElse(null);
    }

    private @Nullable ConnectionEnd senderByTransaction(CmPacket message) {
        boolean fromClient = message.type == MessageType.RTU;
        Peer client = fromClient ? message.source : message.destination;
        Peer server = fromClient ? message.destination : message.source;
        RoceConnection connection = latest[slot(client)];
        if (connection == null || connection.isOver() || connection.established || connection.client.offer == null) {
            return null;
        }
        boolean awaited = fromClient
                ? connection.server.offer != null
                : (message.type == MessageType.REP || message.type == MessageType.REJ)
                        && connection.server.offer == null;
        boolean fits = awaited
                && connection.client.peer.key == client.key
                && connection.server.peer.key == server.key
                && message.transactionId() != 0
                && message.transactionId() == connection.client.offer.transactionId();
        return !fits ? null : fromClient ? connection.client : connection.server;
    }

    /** Starts a connection whose request the capture lacks. */
    private ConnectionEnd adopt(CmPacket message, long pairKey) {
        boolean fromClient = message.type != MessageType.DREP && message.mayBeFromClient();
        RoceConnection connection = new RoceConnection(ledger, message, fromClient);
        connection.rolesKnown = message.mayBeFromClient() != message.mayBeFromServer();
        connection.client.identify(fromClient ? message.localId : message.remoteId);
        long key = ConnectionTable.clientKey(connection.client.peer, connection.client.id, false);
        if (!connection.rolesKnown || table.get(key) != null) {
            connection.server.identify(fromClient ? message.remoteId : message.localId);
            key = pairKey;
        }
        table.put(key, connection);
        return fromClient ? connection.client : connection.server;
    }

    private int slot(Peer client) {
        return (int) client.key & (latest.length - 1);
    }
}
