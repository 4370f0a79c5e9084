package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import org.jspecify.annotations.Nullable;

/** Gives each packet that is no CM message to the flow that it belongs to. */
final class DataPackets {
    /** How many of the latest active connections are searched for one that a stray packet was meant for. */
    private static final int SEARCH_DEPTH = 256;
    /** How many packets to one unknown queue pair get that search, until another connection appears. */
    private static final int SEARCHES_PER_QUEUE_PAIR = 16;

    private static final int SLOTS = 1 << 14;

    private final Ledger ledger;
    private final ConnectionTable table;
    private final LooseFlows loose;
    private final Congestion congestion;
    private final long[] strayKeys = new long[SLOTS];
    private final int[] straySearches = new int[SLOTS];
    /** The last flow on which each host sent a request, in a slot that its address chooses. */
    private final @Nullable Flow[] latestFlows = new Flow[1024];

    DataPackets(Ledger ledger, ConnectionTable table) {
        this.ledger = ledger;
        this.table = table;
        loose = new LooseFlows(ledger);
        congestion = new Congestion(ledger);
    }

    void finish() {
        loose.finish();
        congestion.finish();
    }

    /** Returns the packet's connection, if it has one. */
    @Nullable
    RoceConnection accept(Packet packet, Peer source, Peer destination, boolean damaged) {
        Opcode opcode = packet.opcode();
        if (opcode.operation() == Opcode.Operation.CONGESTION_NOTIFICATION) {
            congestion.notice(source, destination);
            return null;
        }
        boolean connected = opcode.transport() == Opcode.Transport.RC || opcode.transport() == Opcode.Transport.UC;
        if (!connected || opcode.operation() == Opcode.Operation.UNKNOWN) {
            ledger.raise(
                    FindingCode.UNCHECKED_DATA,
                    opcode.transport().name().hashCode(),
                    () -> "Packets such as " + opcode + " from " + source
                            + " belong to no flow: only their headers and ICRCs are checked.",
                    ledger.frame());
            return null;
        }
        congestion.data(packet, destination);
        ConnectionEnd sender = senderOf(packet, source, destination);
        if (!damaged && (sender == null || !fits(packet, sender))) {
            ConnectionEnd meant = intendedSender(packet, source, destination);
            if (meant != null && !meant.equals(sender)) {
                flowOf(packet, meant).misdirected(packet, meant);
                return record(packet, meant);
            }
        }
        // After its end, a connection's queue pairs may serve one that was set up without the CM.
        if (sender == null || (sender.connection.isOver() && !isLate(packet, sender))) {
            if (damaged) {
                return null;
            }
            if (opcode.isResponse()) {
                loose.response(packet, source, destination);
            } else {
                loose.request(packet, source, destination);
            }
            return null;
        }
        // A damaged packet's values are in doubt, and its receiver drops it, so it counts as lost.
        if (!damaged) {
            check(packet, sender);
        }
        return record(packet, sender);
    }

    private @Nullable ConnectionEnd senderOf(Packet packet, Peer source, Peer destination) {
        ConnectionEnd receiver = table.owner(destination, packet.destinationQp());
        if (receiver == null || receiver.other().peer.key != source.key) {
            return null;
        }
        // With equal addresses and equal QPNs, nothing tells the directions apart.
        return source.key == destination.key
                        && receiver.qpn() == receiver.other().qpn()
                ? null
                : receiver.other();
    }

    private static Flow flowOf(Packet packet, ConnectionEnd sender) {
        return (packet.opcode().isResponse() ? sender.other() : sender).flow();
    }

    private static boolean fits(Packet packet, ConnectionEnd sender) {
        return !sender.connection.isOver() && flowOf(packet, sender).isNear(packet.psn());
    }

    private static boolean isLate(Packet packet, ConnectionEnd sender) {
        return flowOf(packet, sender).isNear(packet.psn());
    }

    private void check(Packet packet, ConnectionEnd sender) {
        RoceConnection connection = sender.connection;
        Flow flow = flowOf(packet, sender);
        if (packet.opcode().isResponse()) {
            flow.answers.accept(packet);
        } else if (connection.isOver()) {
            flow.lateRequest(packet);
        } else {
            int slot = (int) sender.peer.key & (latestFlows.length - 1);
            flow.request(packet, latestFlows[slot]);
            latestFlows[slot] = flow;
        }
        connection.established |= sender.isClient() && !connection.isOver();
    }

    private RoceConnection record(Packet packet, ConnectionEnd sender) {
        RoceConnection connection = sender.connection;
        sender.spoke = true;
        connection.addData(sender.isClient(), packet.opcode(), () -> detail(packet));
        if (!connection.isOver()) {
            table.touch(connection);
        }
        return connection;
    }

    private static String detail(Packet packet) {
        long length = packet.has(Layer.RETH) && packet.payloadLength() == 0
                ? packet.get(Layer.RETH, Reth.LENGTH)
                : packet.payloadLength();
        boolean nak = packet.getInt(Layer.AETH, Aeth.SYNDROME) > Aeth.ACK;
        return "PSN " + packet.psn()
                + (nak
                        ? ", " + Aeth.SYNDROME.show(packet.bytes(), packet.offset(Layer.AETH))
                        : length > 0 ? ", " + length + " bytes" : "");
    }

    /** The side that is due to send this very PSN to this host, though to another queue pair. */
    private @Nullable ConnectionEnd intendedSender(Packet packet, Peer source, Peer destination) {
        if (table.open.newest() == null) {
            return null;
        }
        long key = Keys.of(destination.key, packet.destinationQp(), ledger.connections());
        int slot = (int) key & (SLOTS - 1);
        straySearches[slot] = strayKeys[slot] == key ? Math.min(straySearches[slot], SEARCHES_PER_QUEUE_PAIR) + 1 : 1;
        strayKeys[slot] = key;
        RoceConnection candidate = straySearches[slot] > SEARCHES_PER_QUEUE_PAIR ? null : table.open.newest();
        for (int i = 0; candidate != null && i < SEARCH_DEPTH; i++, candidate = table.open.before(candidate)) {
            if (isDueFrom(candidate.client, packet, source, destination)) {
                return candidate.client;
            }
            if (isDueFrom(candidate.server, packet, source, destination)) {
                return candidate.server;
            }
        }
        return null;
    }

    private static boolean isDueFrom(ConnectionEnd side, Packet packet, Peer source, Peer destination) {
        ConnectionEnd receiver = side.other();
        if (side.peer.key != source.key
                || receiver.peer.key != destination.key
                || side.connection.isOver()
                || !side.connection.plainTransport) {
            return false;
        }
        if (receiver.qpn() == Offer.UNKNOWN || receiver.qpn() == packet.destinationQp()) {
            return false;
        }
        if (packet.opcode().isResponse()) {
            return receiver.flow != null && receiver.flow.awaitsResponse(packet.psn());
        }
        return packet.psn() == (side.flow == null ? receiver.advertisedPsn() : side.flow.duePsn());
    }
}
