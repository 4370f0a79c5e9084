package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.capture.packet.Defect;
import io.rocecm.capture.packet.Encapsulation;
import io.rocecm.capture.packet.IcrcState;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.cm.MessageType;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Follows RoCE and InfiniBand connections: their CM messages, and the data that goes by what those agreed. */
public final class RoceTracker {
    private final Ledger ledger;
    private final ConnectionTable table;
    private final Handshakes handshakes;
    private final DataPackets data;
    private final IcrcMistakes icrcMistakes = new IcrcMistakes();

    /** Starts with no connections. */
    public RoceTracker(Ledger ledger) {
        this.ledger = ledger;
        table = new ConnectionTable(ledger);
        handshakes = new Handshakes(ledger, table);
        data = new DataPackets(ledger, table);
    }

    /** Takes an RDMA packet that is no copy. */
    public void accept(Packet packet) {
        Peer source = ledger.peer(packet.source());
        Peer destination = ledger.peer(packet.destination());
        Damage damage = Damage.of(packet);
        source.heard = true;
        source.lastFrame = ledger.frame();
        source.speaksV1 |= packet.encapsulation() == Encapsulation.ROCE_V1;
        source.speaksV2 |= packet.encapsulation() == Encapsulation.ROCE_V2;
        source.sentSoundIcrc |= packet.icrcState() == IcrcState.VALID;
        if (destination.badIcrcFinding != 0) {
            noteTolerance(packet, source, destination);
        }
        RoceConnection connection = null;
        if (packet.kind() == Packet.Kind.TRANSPORT) {
            // A host that gets no ICRC right may have a peer that does not check, so its flows are followed.
            boolean dropped = packet.hasDefects() || (damage != null && source.sentSoundIcrc);
            connection = data.accept(packet, source, destination, dropped);
        } else if (packet.kind() == Packet.Kind.CM && CmPacket.isTraceable(packet)) {
            connection = handshakes.accept(new CmPacket(packet, source, destination, damage));
        }
        if (damage != null) {
            reportDamage(packet, source, connection);
        }
        if (packet.isCut()) {
            reportCut(packet);
        }
        table.retireDue();
    }

    private void noteTolerance(Packet packet, Peer source, Peer careless) {
        MessageType type = packet.messageType();
        boolean answer = packet.opcode().isResponse() || type == MessageType.REP || type == MessageType.RTU;
        if (answer && !careless.sentSoundIcrc && !careless.badIcrcsTolerated && source.key != careless.key) {
            careless.badIcrcsTolerated = true;
            ledger.amend(
                    FindingCode.BAD_ICRC,
                    careless.badIcrcFinding,
                    source + " answers all the same, so this peer does not check ICRCs; others do.");
        }
    }

    private void reportDamage(Packet packet, Peer source, @Nullable RoceConnection connection) {
        if (packet.icrcState() == IcrcState.BAD) {
            String mistake = icrcMistakes.explain(packet);
            long sameAs = Keys.of(source.key, mistake.hashCode());
            source.badIcrcFinding = source.badIcrcFinding == 0 ? sameAs : source.badIcrcFinding;
            raise(
                    connection,
                    FindingCode.BAD_ICRC,
                    sameAs,
                    () -> "The " + name(packet) + " from " + source + " has ICRC " + icrc(packet.icrc()) + " where "
                            + icrc(packet.expectedIcrc()) + " is due: " + mistake + ".");
        }
        for (Defect defect : packet.defects()) {
            raise(
                    connection,
                    FindingCode.BAD_HEADER,
                    Keys.of(source.key, defect.text().hashCode()),
                    () -> "The " + name(packet) + " from " + source + " has a bad header: " + defect.text() + ".");
        }
    }

    private void raise(@Nullable RoceConnection connection, FindingCode code, long sameAs, Supplier<String> message) {
        if (connection == null) {
            ledger.raise(code, sameAs, message, ledger.frame());
        } else {
            connection.raise(code, sameAs, message, ledger.frame());
        }
    }

    /** In the order of the bytes on the wire, as Wireshark shows it. */
    private static String icrc(int value) {
        return ValueText.hex(Integer.reverseBytes(value));
    }

    private static String name(Packet packet) {
        if (packet.messageType() != MessageType.UNKNOWN) {
            return packet.messageType().name();
        }
        return packet.kind() == Packet.Kind.TRANSPORT ? packet.opcode().toString() : "packet";
    }

    private void reportCut(Packet packet) {
        ledger.raise(
                FindingCode.TRUNCATED_CAPTURE,
                1,
                () -> "Frames are cut short, the first after " + packet.frame().capturedLength()
                        + " bytes, so their ICRCs and later fields are not checked.",
                ledger.frame());
    }

    public void reportEnded() {
        table.retireEnded();
    }

    public void finish() {
        table.retireAll();
        data.finish();
    }
}
