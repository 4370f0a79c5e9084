package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.Outcome;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Timeouts;
import java.util.function.Supplier;

/** Judges a connection once no more of it is to come. What a peer did is told apart from what the capture lacks. */
final class ConnectionVerdict {
    /** Linux's, for a request that does not state its own. */
    static final int USUAL_TIMEOUT = 20;

    private final RoceConnection connection;
    private final ConnectionEnd client;
    private final ConnectionEnd server;

    private ConnectionVerdict(RoceConnection connection) {
        this.connection = connection;
        client = connection.client;
        server = connection.server;
    }

    static void conclude(RoceConnection connection) {
        new ConnectionVerdict(connection).conclude();
    }

    private void conclude() {
        if (connection.refusal == null && !connection.established) {
            connection.refusal = connection.staleRefusal;
        }
        if (!connection.established && client.peer.speaksAnotherVersionThan(server.peer)) {
            connection.raise(
                    FindingCode.VERSION_MISMATCH,
                    client.peer.key + server.peer.key,
                    () -> FlowFindings.versions(client.peer, server.peer),
                    connection.firstFrame);
        }
        boolean confirmed = connection.established || connection.closer != null;
        reportFaults(client, confirmed || server.offer != null);
        reportFaults(server, confirmed || (connection.refusal == null && !isReplyIgnored()));
        concludeData(client);
        concludeData(server);
        String gap = noteGaps();
        if (connection.refusal != null) {
            connection.refusal.conclude(connection);
        } else if (connection.closer != null) {
            closed(connection.closer, gap);
        } else if (connection.sidr && server.offer != null) {
            connection.report(
                    Outcome.RESOLVED, () -> "The server resolved the service to a datagram queue pair." + gap);
        } else if (!gap.isEmpty()) {
            connection.report(
                    Outcome.INCOMPLETE,
                    () -> (connection.established ? "The client confirmed the connection." : "The server answered.")
                            + gap);
        } else if (connection.successor != 0) {
            connection.report(
                    Outcome.INCOMPLETE,
                    () -> "Its queue pair went to connection " + connection.successor
                            + ", so it ended, but the capture does not show how.");
        } else if (connection.rtuDamage != null && server.offer != null && isStillWaiting()) {
            rtuDropped(server.offer, connection.rtuDamage);
        } else if (connection.established) {
            open();
        } else if (server.offer != null) {
            unconfirmed(server.offer);
        } else {
            unanswered();
        }
    }

    private void reportFaults(ConnectionEnd side, boolean tolerated) {
        if (side.offer == null || side.faults.isEmpty()) {
            return;
        }
        String name = side.isClient() ? requestName() : "REP";
        for (Fault fault : side.faults) {
            connection.raiseOrWarn(
                    !tolerated,
                    FindingCode.INVALID_FIELD,
                    Keys.of(side.peer.key, fault.rule().hashCode()),
                    () -> "In the " + name + " from " + side.peer + ", " + fault.rule() + "; found " + fault.found()
                            + "." + (tolerated ? " This peer did not object." : ""),
                    side.offer.frame());
        }
    }

    private static void concludeData(ConnectionEnd side) {
        if (side.flow != null) {
            side.flow.conclude();
        }
    }

    /** Notes which part of the handshake the capture lacks, and returns a sentence about it or nothing. */
    private String noteGaps() {
        boolean noRequest = client.offer == null;
        boolean noReply = server.offer == null && (connection.established || connection.closer != null);
        if (!noRequest && !noReply) {
            return "";
        }
        ConnectionEnd silent = client.spoke ? server : client;
        Peer speaker = silent.other().peer;
        if (connection.rolesKnown && !silent.spoke && (!silent.peer.heard || silent.peer.key == speaker.key)) {
            connection.raise(
                    FindingCode.ONE_DIRECTION,
                    connection.pathKey(),
                    () -> "Only one direction was captured: from " + speaker + " to " + silent.peer + ".",
                    connection.firstFrame);
            return " Only one direction was captured.";
        }
        if (noRequest) {
            connection.raise(
                    FindingCode.MISSING_HANDSHAKE,
                    connection.pathKey(),
                    () -> "The capture lacks the start of a connection between " + client.peer + " and " + server.peer
                            + ".",
                    connection.firstFrame);
            return connection.rolesKnown
                    ? " The capture lacks the request."
                    : " The capture lacks the handshake, so client and server may be the other way round.";
        }
        connection.raise(
                FindingCode.MISSED_FRAMES,
                connection.pathKey(),
                () -> "The capture lacks a REP from " + server.peer + " that the client received.",
                connection.firstFrame);
        return " The capture lacks the REP.";
    }

    private void closed(ConnectionEnd closer, String gap) {
        ConnectionEnd other = closer.other();
        boolean crossed = other.sent(MessageType.DREQ) > 0;
        boolean unanswered = !crossed && other.sent(MessageType.DREP) == 0;
        if (unanswered && closer.sent(MessageType.DREQ) > 1) {
            connection.raise(
                    FindingCode.DISCONNECT_UNANSWERED,
                    other.peer.key,
                    () -> other.peer + " did not answer a repeated DREQ from " + closer.peer + ".",
                    connection.closingFrame);
        }
        connection.report(
                Outcome.CLOSED,
                () -> (connection.established ? "Established, then closed by " : "Closed by ")
                        + (crossed ? "both sides at once" : "the " + closer.role())
                        + (unanswered ? "; no DREP was seen." : ".")
                        + gap);
    }

    private void open() {
        boolean byData = client.sent(MessageType.RTU) == 0;
        // Keep-alive may happen to have the period of the retries, but then the server is otherwise at work.
        boolean working = connection.probed
                || (server.flow != null && server.flow.started)
                || (client.flow != null && client.flow.answers.upTo > 0);
        boolean ignored = !working && client.sent(MessageType.RTU) > 2 && connection.requests < connection.replies - 1;
        if ((byData || ignored) && connection.replies > 2 && server.offer != null) {
            String cause = byData ? " sends data but no RTU, though" : " sends RTUs, but they are lost or ignored:";
            connection.raiseOrWarn(
                    false,
                    FindingCode.UNCONFIRMED,
                    Keys.of(connection.pathKey(), byData ? 1 : 2),
                    () -> "The " + client + cause + " the REP came " + connection.replies
                            + " times. A Linux server gives up after its last retry.",
                    server.offer.frame());
        }
        connection.report(
                Outcome.OPEN, () -> "Established" + (byData ? " by data, with no RTU seen," : "") + " and still open.");
    }

    /** Whether the server repeats its REP, and no data has made up for the RTU. */
    private boolean isStillWaiting() {
        return connection.replies > 1 && client.flow == null && server.flow == null;
    }

    private void rtuDropped(Offer reply, Damage damage) {
        Supplier<String> text =
                () -> "The server " + connection.service() + " accepted, but the RTU from " + client.peer + " has "
                        + damage.text + ", so the server drops it. It sent its REP " + connection.replies + " times.";
        connection.raise(FindingCode.UNCONFIRMED, Keys.of(connection.pathKey(), 3), text, reply.frame());
        connection.report(Outcome.UNANSWERED, text);
    }

    private boolean isReplyIgnored() {
        return server.offer != null
                && (connection.replies > 1
                        || server.damage != null
                        || connection.lastRequestFrame > server.offer.frame());
    }

    private void unconfirmed(Offer reply) {
        if (!isReplyIgnored() || client.sent(MessageType.MRA) > 0) {
            connection.report(Outcome.INCOMPLETE, () -> "The server accepted, but the capture has no RTU.");
            return;
        }
        Supplier<String> text = () -> "The server " + connection.service() + " accepted, but " + client.peer
                + " never confirmed its REP, sent " + ValueText.count(connection.replies, "time")
                + (server.damage != null
                        ? ": it has " + server.damage.text + ", so the client drops it."
                        : connection.lastRequestFrame > reply.frame()
                                ? ". The client repeats its REQ, so it did not receive or accept the REP."
                                : ".");
        // One repeat just before the capture ends may be a loss that was about to be repaired.
        boolean certain =
                server.damage != null || connection.replies > 2 || connection.requests > 2 || hasWaited(USUAL_TIMEOUT);
        connection.raiseOrWarn(certain, FindingCode.UNCONFIRMED, connection.pathKey(), text, reply.frame());
        connection.report(Outcome.UNANSWERED, text);
    }

    private void unanswered() {
        boolean deferred = server.sent(MessageType.MRA) > 0;
        boolean overdue = hasWaited(deferred ? connection.extraTime : connection.requestTimeout);
        boolean ignored = client.damage != null || (connection.requests > 1 && !deferred);
        if (!ignored && server.peer.answersUnseen && !server.peer.heard) {
            connection.report(Outcome.INCOMPLETE, () -> "Only one direction was captured, so the answer is not known.");
        } else if (!ignored && !overdue && (server.peer.heard || server.peer.requests <= 1)) {
            connection.report(
                    Outcome.INCOMPLETE,
                    () -> (deferred ? "The server asked for more time, and the" : "The")
                            + " capture ends before the answer is due.");
        } else {
            boolean certain = ignored || (overdue && (deferred || connection.maxRetries == 0));
            Supplier<String> text = () -> connection.service() + " did not answer the " + requestName() + " from "
                    + client.peer + ", sent " + ValueText.count(connection.requests, "time") + cause(deferred, certain);
            connection.raiseOrWarn(
                    certain,
                    FindingCode.UNANSWERED,
                    Keys.of(connection.serviceKey(), cause(deferred, certain).hashCode()),
                    text,
                    connection.firstFrame);
            connection.report(Outcome.UNANSWERED, text);
        }
    }

    private String cause(boolean deferred, boolean certain) {
        if (deferred) {
            return ". Its MRA shows that the request arrived, but its application never decided.";
        }
        if (client.damage != null) {
            return ": it has " + client.damage.text + ", so the server drops it.";
        }
        if (connection.idInUse) {
            return ". Its communication id is that of a connection still open, so the server takes it for a duplicate.";
        }
        if (!certain) {
            return ". It was not repeated, so the capture may only lack the answer.";
        }
        return server.peer.heard ? "." : ". The capture has no RDMA packet from that host.";
    }

    private boolean hasWaited(int timeout) {
        return connection.ledger.now() - connection.lastNanos()
                > Timeouts.toNanos(timeout == Offer.UNKNOWN ? USUAL_TIMEOUT : timeout);
    }

    private String requestName() {
        return connection.sidr ? "SIDR_REQ" : "REQ";
    }
}
