package io.rocecm.capture.analysis;

import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.packet.Host;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.frame.Ip;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.internal.HeaderWalk;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the traffic around RoCE that explains its failures: pauses, ICMP errors, ARP and neighbour discovery. */
final class Surroundings {
    private static final int MAX_QUESTIONS = 10_000;
    private static final int ICMP_BYTES = 8;
    private static final int ARP_REQUEST = 1;
    private static final int SOLICITATION = 135;
    private static final int ADVERTISEMENT = 136;
    private static final long IPV4_MAPPED = 0xFFFF_0000_0000L;

    /** What comes of a host that cannot send. */
    private static final List<FindingCode> SILENCES = List.of(
            FindingCode.UNANSWERED,
            FindingCode.UNCONFIRMED,
            FindingCode.ABANDONED,
            FindingCode.DISCONNECT_UNANSWERED,
            FindingCode.STALLED_TRANSFER,
            FindingCode.ICMP_REFUSAL);

    /** The requests for one address since its owner was last heard. */
    private record Question(Host asker, List<Long> frames) {}

    private final Ledger ledger;
    private final Map<Host, Question> unanswered = new LinkedHashMap<>();

    Surroundings(Ledger ledger) {
        this.ledger = ledger;
    }

    void accept(Packet packet) {
        if (packet.has(Layer.MAC_CONTROL)) {
            ledger.pauses.accept(packet);
        } else if (packet.has(Layer.ARP)) {
            arp(from(packet, Layer.ARP));
        } else if (packet.has(Layer.ICMP)) {
            icmp(packet, from(packet, Layer.ICMP));
        }
    }

    private static ByteBuffer from(Packet packet, Layer layer) {
        return ByteBuffer.wrap(packet.bytes(), packet.offset(layer), packet.endOffset() - packet.offset(layer))
                .slice();
    }

    private static Host ipv4(ByteBuffer bytes, int at) {
        return new Host(new Gid(0, IPV4_MAPPED | Integer.toUnsignedLong(bytes.getInt(at))), 0);
    }

    private static Host ipv6(ByteBuffer bytes, int at) {
        return new Host(new Gid(bytes.getLong(at), bytes.getLong(at + Long.BYTES)), 0);
    }

    private void arp(ByteBuffer arp) {
        Host sender = ipv4(arp, 14);
        Host target = ipv4(arp, 24);
        if (arp.getChar(6) != ARP_REQUEST) {
            unanswered.remove(sender);
        } else if (arp.getInt(14) != 0 && !sender.equals(target)) {
            ask(sender, target);
        }
    }

    private void ask(Host asker, Host target) {
        if (unanswered.size() < MAX_QUESTIONS) {
            unanswered.putIfAbsent(target, new Question(asker, new ArrayList<>()));
        }
        Question question = unanswered.get(target);
        if (question != null && question.frames().size() < Finding.MAX_LISTED) {
            question.frames().add(ledger.frame());
        }
    }

    private void icmp(Packet packet, ByteBuffer icmp) {
        boolean v4 = packet.has(Layer.IPV4);
        int type = icmp.get(0) & 0xFF;
        if (!v4 && icmp.limit() >= ICMP_BYTES + Gid.SIZE) {
            if (type == ADVERTISEMENT) {
                unanswered.remove(ipv6(icmp, ICMP_BYTES));
            } else if (type == SOLICITATION && !packet.source().gid().equals(Gid.ZERO)) {
                ask(packet.source(), ipv6(icmp, ICMP_BYTES));
            }
        }
        String meaning = v4 ? meaningInV4(type, icmp) : meaningInV6(type, icmp);
        HeaderWalk quoted = new HeaderWalk(packet.bytes(), packet.offset(Layer.ICMP) + ICMP_BYTES, packet.endOffset());
        boolean aboutRoce = (v4 ? quoted.ipv4() : quoted.ipv6())
                && quoted.next() == Ip.PROTOCOL_UDP
                && quoted.at() + 4 <= packet.endOffset()
                && Udp.DESTINATION_PORT.read(packet.bytes(), quoted.at()) == Udp.ROCE_PORT;
        if (meaning.isEmpty() || !aboutRoce) {
            return;
        }
        Host target = v4
                ? ipv4(icmp, ICMP_BYTES + Ipv4.DESTINATION.offset())
                : ipv6(icmp, ICMP_BYTES + Ipv6.DESTINATION.offset());
        ledger.raise(
                FindingCode.ICMP_REFUSAL,
                Keys.of(packet.source().hashCode(), target.hashCode(), meaning.hashCode()),
                () -> packet.source() + " refused a RoCE packet from " + packet.destination() + " to " + target
                        + " with ICMP in frame " + ledger.frame() + ": " + meaning + ".",
                ledger.frame());
    }

    private static String meaningInV4(int type, ByteBuffer icmp) {
        if (type != 3) {
            return type == 11 ? Meaning.EXPIRED : "";
        }
        return switch (icmp.get(1)) {
            case 3 -> Meaning.NO_PORT;
            case 4 -> Meaning.TOO_BIG + (int) icmp.getChar(6);
            case 9, 10, 13 -> Meaning.PROHIBITED;
            default -> Meaning.NO_ROUTE;
        };
    }

    private static String meaningInV6(int type, ByteBuffer icmp) {
        if (type != 1) {
            return type == 2
                    ? Meaning.TOO_BIG + Integer.toUnsignedString(icmp.getInt(4))
                    : type == 3 ? Meaning.EXPIRED : "";
        }
        return switch (icmp.get(1)) {
            case 4 -> Meaning.NO_PORT;
            case 1, 5, 6 -> Meaning.PROHIBITED;
            default -> Meaning.NO_ROUTE;
        };
    }

    private static final class Meaning {
        static final String NO_PORT = "port unreachable, so no RDMA device has that address";
        static final String TOO_BIG = "too big for a link whose MTU is ";
        static final String PROHIBITED = "administratively prohibited, so a firewall is in the way";
        static final String NO_ROUTE = "the destination is unreachable";
        static final String EXPIRED = "the hop limit ran out";

        private Meaning() {}
    }

    /** Call it last: a question without an answer matters only where RDMA did not work. */
    void finish(boolean sawRdma) {
        ledger.pauses.finish();
        boolean troubled = SILENCES.stream().anyMatch(ledger::hasRaised);
        unanswered.forEach((target, question) -> {
            Peer asker = ledger.knownPeer(question.asker());
            boolean concerned = ledger.knownPeer(target) != null || (asker != null && !asker.heard);
            boolean silenced = asker == null
                    || asker.lastFrame < question.frames().get(question.frames().size() - 1);
            if (question.frames().size() > 1 && (!sawRdma || (troubled && concerned && silenced))) {
                ledger.raise(
                        FindingCode.UNRESOLVED_NEIGHBOUR,
                        target.hashCode(),
                        () -> question.asker() + " asked again and again for the MAC address of " + target
                                + ", and had no answer, so it cannot send to it.",
                        question.frames().stream().mapToLong(Long::longValue).toArray());
            }
        });
    }
}
