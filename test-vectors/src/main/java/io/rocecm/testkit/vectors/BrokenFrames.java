package io.rocecm.testkit.vectors;

import static io.rocecm.testkit.vectors.Exchange.IPV4;
import static io.rocecm.testkit.vectors.Exchange.IPV6;

import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Field;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Udp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Frames that our endpoints drop unanswered. Each has one defect; its checksums are right unless they are that defect. */
final class BrokenFrames {
    private final List<GoldenFrame> frames = new ArrayList<>();

    private BrokenFrames() {}

    static List<GoldenFrame> all() {
        BrokenFrames broken = new BrokenFrames();
        broken.addIcrcDefects();
        broken.addTransportDefects();
        broken.addMadDefects();
        broken.addMalformed();
        return broken.frames;
    }

    private void addIcrcDefects() {
        int good = req().build().icrc();
        FrameBuilder ipv6 = IPV6.fromClient(IPV6.req());
        add("bad-icrc-bit", "bad-icrc", "One bit of the ICRC is wrong", req().icrc(good ^ 1));
        add(
                "bad-icrc-ipv6",
                "bad-icrc",
                "One bit of the ICRC is wrong, over IPv6",
                ipv6.icrc(ipv6.build().icrc() ^ 1));
        add(
                "bad-icrc-order",
                "bad-icrc",
                "The ICRC has its most significant byte first",
                req().icrc(Integer.reverseBytes(good)));
        add(
                "bad-icrc-identification",
                "bad-icrc",
                "The ICRC is for another IPv4 identification",
                req().identification(1).icrc(good));
    }

    private void addTransportDefects() {
        add(
                "bad-source",
                "bad-source",
                "The source address is multicast",
                req().addresses(ServiceAddress.parseHost("233.252.0.1"), IPV4.server()));
        add("bad-bth-version", "bad-bth-version", "The BTH version is 1", bth(Bth.VERSION, 1));
        add("bad-queue-pair", "not-qp1", "The destination is QP 2", bth(Bth.DESTINATION_QP, 2));
        add(
                "bad-opcode",
                "bad-opcode",
                "The opcode is UD SEND with immediate",
                bth(Bth.OPCODE, 0x65)
                        .extension(Opcode.UD_SEND_ONLY_WITH_IMMEDIATE.headers().get(1), new byte[4]));
        add("bad-partition-key", "bad-partition-key", "The P_Key is 0x8001", bth(Bth.PARTITION_KEY, 0x8001));
        add(
                "bad-queue-key",
                "bad-queue-key",
                "The Q_Key has its bytes reversed",
                req().deth(Deth.builder()
                        .queueKey(Integer.reverseBytes(Deth.CM_QUEUE_KEY))
                        .build()));
    }

    private void addMadDefects() {
        byte[] mad = Exchange.mad(IPV4.req()).toBytes();
        add(
                "bad-mad-short",
                "bad-mad-length",
                "The MAD has 252 bytes",
                req().payload(Arrays.copyOf(mad, Mad.SIZE - 4)));
        add("bad-mad-long", "bad-mad-length", "The MAD has 260 bytes", req().payload(Arrays.copyOf(mad, Mad.SIZE + 4)));
        add(
                "bad-base-version",
                "bad-base-version",
                "The base version is 2",
                header(IPV4.req(), MadHeader.BASE_VERSION, 2));
        add("bad-class", "bad-class", "The management class is 8", header(IPV4.req(), MadHeader.MANAGEMENT_CLASS, 8));
        // Not a REQ, which may be answered with reason 31.
        add(
                "bad-class-version",
                "bad-class-version",
                "An RTU has class version 1",
                header(Exchange.rtu(), MadHeader.CLASS_VERSION, 1));
        add(
                "bad-method",
                "bad-method",
                "A REQ has the method Get",
                header(IPV4.req(), MadHeader.METHOD, MadHeader.METHOD_GET));
        add(
                "bad-attribute",
                "unknown-attribute",
                "The attribute id is 0x00ff",
                header(IPV4.req(), MadHeader.ATTRIBUTE_ID, 0xFF));
    }

    private void addMalformed() {
        Frame frame = req().build();
        int udp = Ethernet.SIZE + Ipv4.SIZE;
        byte[] whole = frame.toBytes();
        Udp.LENGTH.write(whole, udp, frame.udp().length() - Icrc.SIZE);
        int covered = whole.length - Icrc.SIZE;
        Icrc.VALUE.write(whole, covered, Icrc.compute(whole, Ethernet.SIZE, covered - Ethernet.SIZE));
        Ipv4 fragment = ((Ipv4) frame.ip())
                .toBuilder()
                        .set(Ipv4.DONT_FRAGMENT, false)
                        .set(Ipv4.MORE_FRAGMENTS, true)
                        .build();
        malformed("bad-udp-length", "The UDP length leaves out the ICRC", whole);
        malformed("bad-truncated", "The frame ends inside the MAD", Arrays.copyOf(frame.toBytes(), 200));
        malformed(
                "bad-fragment",
                "It is the first fragment of an IPv4 datagram",
                req().ip(fragment).build().toBytes());
    }

    private static FrameBuilder req() {
        return IPV4.fromClient(IPV4.req());
    }

    private static FrameBuilder bth(Field field, int value) {
        return req().bth(Bth.builder().set(field, value).build());
    }

    private static FrameBuilder header(CmMessage message, Field field, int value) {
        byte[] mad = Exchange.mad(message).toBytes();
        field.write(mad, 0, value);
        return req().payload(mad);
    }

    private void add(String name, String drop, String description, FrameBuilder frame) {
        frames.add(new GoldenFrame(name, description, frame.build(), null, drop));
    }

    private void malformed(String name, String description, byte[] bytes) {
        frames.add(new GoldenFrame(name, description, req().build(), bytes, "malformed"));
    }
}
