package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.packet.Encapsulation;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.Field;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Lrh;
import io.rocecm.codec.frame.Udp;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.zip.CRC32;

/** Works out how a wrong ICRC came about, by making the usual mistakes until one gives the same value. */
final class IcrcMistakes {
    private static final String UNEXPLAINED =
            "no usual mistake explains it, so the packet may have been changed on its way, as NAT does";
    /** A search takes over a dozen CRCs, which is too many for each packet of a capture full of them. */
    private static final int MAX_FAILED_SEARCHES = 10_000;

    private record Mistake(String text, ToIntFunction<Trial> icrc) {}

    /** Tried in order. */
    private static final List<Mistake> MISTAKES = List.of(
            new Mistake(
                    "it was computed before the IP and UDP lengths were raised by its own 4 bytes",
                    trial -> trial.shortenIp().shortenUdp().icrc()),
            new Mistake(
                    "it was computed before the IP length was raised by its own 4 bytes",
                    trial -> trial.shortenIp().icrc()),
            new Mistake(
                    "it was computed before the UDP length was raised by its own 4 bytes",
                    trial -> trial.shortenUdp().icrc()),
            new Mistake(
                    "it was computed before the IP length was set",
                    trial -> trial.clearIpLength().icrc()),
            new Mistake(
                    "it was computed before the IP and UDP lengths were set",
                    trial -> trial.clearIpLength().clearUdp(Udp.LENGTH).icrc()),
            new Mistake(
                    "it was computed before the IP identification was set",
                    trial -> trial.clearIpv4(Ipv4.IDENTIFICATION).icrc()),
            new Mistake(
                    "it was computed before the IP length and identification were set",
                    trial ->
                            trial.clearIpLength().clearIpv4(Ipv4.IDENTIFICATION).icrc()),
            new Mistake(
                    "it was computed before the \"don't fragment\" flag was set",
                    trial -> trial.clearIpv4(Ipv4.DONT_FRAGMENT).icrc()),
            new Mistake(
                    "it was computed before the IP identification and flags were set",
                    trial -> trial.clearIpv4(Ipv4.DONT_FRAGMENT)
                            .clearIpv4(Ipv4.IDENTIFICATION)
                            .icrc()),
            new Mistake(
                    "it was computed before the UDP source port was set",
                    trial -> trial.clearUdp(Udp.SOURCE_PORT).icrc()),
            new Mistake("the fields that routers change were not replaced by ones", trial -> trial.crc(true, 0)),
            new Mistake(
                    "it is a plain CRC-32 of the IP packet, without the masks and the 8 leading bytes of ones",
                    trial -> trial.crc(false, 0)),
            new Mistake(
                    "the 8 leading bytes of ones were left out",
                    trial -> trial.mask().crc(false, 0)),
            new Mistake("it covers only the UDP payload", trial -> trial.crc(false, trial.udp + Udp.SIZE)));

    private int failedSearches;

    /** A clause that says what went wrong. */
    String explain(Packet packet) {
        int found = packet.icrc();
        int expected = packet.expectedIcrc();
        if (found == 0) {
            return "it is zero, so it was never computed";
        }
        if (found == Integer.reverseBytes(expected)) {
            return "it is byte-swapped";
        }
        if (found == ~expected || found == Integer.reverseBytes(~expected)) {
            return "the final inversion of the CRC is missing";
        }
        if (found == Integer.reverse(expected) || found == Integer.reverseBytes(Integer.reverse(expected))) {
            return "its bits are in reverse order";
        }
        boolean searchable = packet.encapsulation() == Encapsulation.ROCE_V2 && failedSearches < MAX_FAILED_SEARCHES;
        return searchable ? search(packet, found) : UNEXPLAINED;
    }

    private String search(Packet packet, int found) {
        for (Mistake mistake : MISTAKES) {
            int icrc = mistake.icrc().applyAsInt(new Trial(packet));
            // A mistake that changes nothing in this packet gives the right value, which was ruled out in either order.
            if (icrc == found || icrc == Integer.reverseBytes(found)) {
                return mistake.text() + (icrc == found ? "" : ", and it is byte-swapped");
            }
        }
        Trial trial = new Trial(packet);
        if (trial.ipv4
                && Icrc.solveIdentification(trial.bytes, 0, trial.bytes.length, found)
                        .isPresent()) {
            return "it was computed with another IP identification than the one that was sent";
        }
        failedSearches++;
        return UNEXPLAINED;
    }

    /** A copy of the IP packet, without its ICRC, to make a mistake on. */
    private static final class Trial {
        final byte[] bytes;
        final boolean ipv4;
        final int udp;

        Trial(Packet packet) {
            ipv4 = packet.has(Layer.IPV4);
            int ip = packet.offset(ipv4 ? Layer.IPV4 : Layer.IPV6);
            bytes = Arrays.copyOfRange(packet.bytes(), ip, packet.offset(Layer.ICRC));
            udp = packet.offset(Layer.UDP) - ip;
        }

        private Field ipLength() {
            return ipv4 ? Ipv4.TOTAL_LENGTH : Ipv6.PAYLOAD_LENGTH;
        }

        Trial shortenIp() {
            return set(ipLength(), 0, ipLength().read(bytes, 0) - Icrc.SIZE);
        }

        Trial shortenUdp() {
            return set(Udp.LENGTH, udp, Udp.LENGTH.read(bytes, udp) - Icrc.SIZE);
        }

        Trial clearIpLength() {
            return set(ipLength(), 0, 0);
        }

        Trial clearIpv4(Field field) {
            return ipv4 ? set(field, 0, 0) : this;
        }

        Trial clearUdp(Field field) {
            return set(field, udp, 0);
        }

        Trial mask() {
            for (Field field : ipv4
                    ? List.of(Ipv4.TRAFFIC_CLASS, Ipv4.HOP_LIMIT, Ipv4.CHECKSUM)
                    : List.of(Ipv6.TRAFFIC_CLASS, Ipv6.FLOW_LABEL, Ipv6.HOP_LIMIT)) {
                set(field, 0, -1);
            }
            bytes[udp + Udp.SIZE + Bth.FECN.offset()] = -1;
            return set(Udp.CHECKSUM, udp, -1);
        }

        private Trial set(Field field, int header, long value) {
            field.write(bytes, header, value & ((1L << field.width()) - 1));
            return this;
        }

        int icrc() {
            return Icrc.compute(bytes, 0, bytes.length);
        }

        int crc(boolean leadingOnes, int from) {
            CRC32 crc = new CRC32();
            for (int i = 0; leadingOnes && i < Lrh.SIZE; i++) {
                crc.update(0xFF);
            }
            crc.update(bytes, from, bytes.length - from);
            return (int) crc.getValue();
        }
    }
}
