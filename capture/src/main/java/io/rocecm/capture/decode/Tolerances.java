package io.rocecm.capture.decode;

import io.rocecm.capture.packet.Defect;
import io.rocecm.capture.packet.Encapsulation;
import io.rocecm.capture.packet.IcrcState;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.cm.MessageType;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Knows which differences between two packets a receiver does not mind, and why. */
final class Tolerances {
    private static final String NOT_CAPTURED = "one capture lacks this part";
    private static final String ECE = "ECE is optional: a peer that does not know it ignores it";
    private static final long ECN_BITS = 3;

    private final Packet left;
    private final Packet right;

    Tolerances(Packet left, Packet right) {
        this.left = left;
        this.right = right;
    }

    Optional<String> ofLayer(String layer, boolean leftLacksIt) {
        Packet lacking = leftLacksIt ? left : right;
        Packet having = leftLacksIt ? right : left;
        boolean uncaptured = switch (layer) {
            case "Ethernet", "BTH" -> true;
            case "VLAN", "VLAN 2" -> !lacking.has(Layer.ETHERNET);
            case "IP", "UDP", "LRH", "GRH" -> lacking.encapsulation() == Encapsulation.UNKNOWN;
            case "ICRC" -> having.icrcState() != IcrcState.BAD && !lacking.has(Defect.ICRC_NOT_COUNTED);
            case "DETH" -> lacking.isCut() || !lacking.has(Layer.BTH);
            default ->
                lacking.isCut() && (lacking.messageType() == having.messageType() || !lacking.has(Layer.MESSAGE));
        };
        return uncaptured ? Optional.of(NOT_CAPTURED) : Optional.empty();
    }

    /** The values are those of {@link DecodedField}, or null for a side that lacks the field. */
    Optional<String> ofField(String layer, String field, @Nullable Object a, @Nullable Object b) {
        if (field.startsWith(Layers.RESERVED_PREFIX)) {
            return Optional.of("reserved bits are ignored on receipt");
        }
        if (a == null || b == null) {
            if (layer.equals("IP")) {
                return Optional.of("the other IP version has no such field");
            }
            return (a == null ? left : right).isCut() ? Optional.of(NOT_CAPTURED) : Optional.empty();
        }
        if (isCutShortOf(left, a, b) || isCutShortOf(right, b, a)) {
            return Optional.of(NOT_CAPTURED);
        }
        String header = ofHeader(layer + " " + field, a, b);
        return Optional.ofNullable(header == null && isMessage(layer) ? ofMessage(field, a, b) : header);
    }

    private static boolean isCutShortOf(Packet packet, Object own, Object other) {
        return packet.isCut()
                && own instanceof String hex
                && hex.matches("\\p{XDigit}*")
                && other.toString().startsWith(hex);
    }

    private boolean isMessage(String layer) {
        return layer.equals(left.messageType().layout().name());
    }

    private @Nullable String ofHeader(String field, Object a, Object b) {
        boolean cm = left.kind() == Packet.Kind.CM && right.kind() == Packet.Kind.CM;
        boolean data = left.kind() == Packet.Kind.TRANSPORT && right.kind() == Packet.Kind.TRANSPORT;
        return switch (field) {
            case "Ethernet source", "Ethernet destination" -> "names a host";
            case "IP source",
                    "IP destination",
                    "GRH sourceGid",
                    "GRH destinationGid",
                    "LRH sourceLid",
                    "LRH destinationLid",
                    "IP CM source",
                    "IP CM destination" -> when(neitherIsZero(a, b), "names a host");
            case "IP trafficClass", "GRH trafficClass" ->
                when(
                        (((Long) a ^ (Long) b) & ~ECN_BITS) == 0,
                        "only the ECN bits differ, and either value is accepted");
            case "IP hopLimit", "GRH hopLimit" -> when(neitherIsZero(a, b), "routers change it");
            case "IP identification" -> "any value will do, if the ICRC covers it";
            case "IP flowLabel", "GRH flowLabel", "UDP sourcePort" -> "only spreads flows over paths";
            case "IP checksum" -> when(neitherHas(Defect.IP_CHECKSUM), "both are right");
            case "UDP checksum" -> when(neitherHas(Defect.UDP_CHECKSUM), "zero and a right sum are both accepted");
            case "BTH migrationRequest" -> "MigReq: either value is accepted";
            case "BTH ackRequest" -> when(cm, "AckReq: CM messages are never acknowledged");
            case "BTH solicited" -> when(cm, "the CM does not look at it");
            case "BTH fecn", "BTH becn" -> "a congestion mark";
            case "BTH psn" ->
                cm ? "QP 1 takes any PSN" : when(data && !sameFlow(), "each connection counts from its own start");
            case "BTH destinationQp", "DETH sourceQp" -> when(data, "each connection has its own");
            case "RETH virtualAddress", "RETH remoteKey" -> "names the application's buffer";
            case "AETH msn" -> "counts the messages so far";
            case "MAD transactionId", "IP CM sourcePort", "TCP sequence", "TCP acknowledged" ->
                "each connection has its own";
            case "TCP sourcePort", "TCP destinationPort" -> "MPA runs on any port";
            case "TCP window", "TCP headerLength", "TCP psh", "TCP checksum" -> "TCP's own business";
            case "MAD attributeModifier" -> when(carriesEce(left) && carriesEce(right), ECE);
            case "ICRC icrc" ->
                when(
                        left.icrcState() != IcrcState.BAD && right.icrcState() != IcrcState.BAD,
                        "follows from the other fields");
            default -> null;
        };
    }

    private static @Nullable String ofMessage(String field, Object a, Object b) {
        return switch (field) {
            case "localCommId", "remoteCommId", "requestId", "localQpn", "remoteQpn", "qpn" ->
                when(neitherIsZero(a, b), "each connection has its own");
            case "startingPsn" -> "each connection has its own";
            case "localCaGuid", "primaryPath.localGid", "primaryPath.remoteGid" ->
                when(neitherIsZero(a, b), "names a host");
            case "vendorId", "vendorIdHigh", "vendorIdMiddle", "vendorIdLow" -> ECE;
            case "primaryPath.flowLabel" -> "only spreads flows over paths";
            case "primaryPath.packetRate", "flowControl", "targetAckDelay" -> "describes the sender's device";
            default -> null;
        };
    }

    private boolean sameFlow() {
        return left.destinationQp() == right.destinationQp()
                && left.destination().equals(right.destination());
    }

    private static boolean carriesEce(Packet packet) {
        MessageType type = packet.messageType();
        return type == MessageType.REQ || type == MessageType.REP || type == MessageType.SIDR_REP;
    }

    private boolean neitherHas(Defect defect) {
        return !left.has(defect) && !right.has(defect);
    }

    /** A name of all zeros is more likely a field that was never filled in. */
    private static boolean neitherIsZero(Object a, Object b) {
        return !a.toString().matches("[0:.]+") && !b.toString().matches("[0:.]+");
    }

    private static @Nullable String when(boolean harmless, String reason) {
        return harmless ? reason : null;
    }
}
