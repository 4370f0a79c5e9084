package io.rocecm.testkit.vectors;

import static io.rocecm.testkit.vectors.Exchange.IPV4;
import static io.rocecm.testkit.vectors.Exchange.IPV6;

import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The data packets of the imagined connection: the client's requests in the order of their PSNs, and the answers. */
final class DataFrames {
    private static final int MTU = 1024;
    private static final int TAIL = 64;
    private static final int LONG_MESSAGE = 2 * MTU + TAIL;
    private static final long ADDRESS = 0x0000_7F12_3456_7800L;
    private static final int KEY = 0x00C0_FFEE;
    private static final int IMMEDIATE = 0x1122_3344;
    private static final long FOUND = 0x3132_3334_3536_3738L;
    private static final int RNR_TIMER = 14;
    private static final int CNP_RESERVED_BYTES = 16;

    private final List<GoldenFrame> frames = new ArrayList<>();
    /** As with Linux, the REP names the first PSN that its sender receives. */
    private int psn = Exchange.rep().startingPsn();

    private int msn;

    private DataFrames() {}

    static List<GoldenFrame> all() {
        DataFrames data = new DataFrames();
        data.addSends();
        data.addWrites();
        data.addReads();
        data.addAtomics();
        data.addRefusals();
        data.addVariations();
        return List.copyOf(data.frames);
    }

    private void addSends() {
        add("send-only", "A SEND of 64 bytes", request(Opcode.RC_SEND_ONLY, 0, TAIL));
        add("ack", "The ACK of send-only, with no credit limit", answer(Opcode.RC_ACKNOWLEDGE, psn - 1, Aeth.ACK));
        add("ack-credits", "The same with the credit code 5", answer(Opcode.RC_ACKNOWLEDGE, psn - 1, 5));
        add("send-empty", "A SEND of no bytes", request(Opcode.RC_SEND_ONLY, 0, 0));
        for (int pad = 1; pad <= 3; pad++) {
            add("send-pad-" + pad, "A SEND whose pad count is " + pad, request(Opcode.RC_SEND_ONLY, 0, 8 - pad));
        }
        add("send-first", "The start of a SEND of 2112 bytes", request(Opcode.RC_SEND_FIRST, 0, MTU));
        add("send-middle", "Its second packet", request(Opcode.RC_SEND_MIDDLE, MTU, MTU));
        add("send-last", "Its end", request(Opcode.RC_SEND_LAST, 2 * MTU, TAIL));
        add(
                "send-immediate",
                "A SEND with immediate data",
                request(Opcode.RC_SEND_ONLY_WITH_IMMEDIATE, 0, TAIL)
                        .extension(ExtensionHeader.IMMEDIATE, word(IMMEDIATE)));
        add(
                "send-invalidate",
                "A SEND that invalidates another key",
                request(Opcode.RC_SEND_ONLY_WITH_INVALIDATE, 0, TAIL).extension(ExtensionHeader.IETH, word(KEY + 256)));
    }

    private void addWrites() {
        add(
                "write-only",
                "A WRITE of 64 bytes",
                request(Opcode.RC_WRITE_ONLY, 0, TAIL).reth(reth(TAIL)));
        add(
                "write-empty",
                "A WRITE of no bytes",
                request(Opcode.RC_WRITE_ONLY, 0, 0).reth(reth(0)));
        add(
                "write-first",
                "The start of a WRITE of 2112 bytes",
                request(Opcode.RC_WRITE_FIRST, 0, MTU).reth(reth(LONG_MESSAGE)));
        add("write-middle", "Its second packet", request(Opcode.RC_WRITE_MIDDLE, MTU, MTU));
        add("write-last", "Its end", request(Opcode.RC_WRITE_LAST, 2 * MTU, TAIL));
        add(
                "write-immediate",
                "A WRITE with immediate data",
                request(Opcode.RC_WRITE_ONLY_WITH_IMMEDIATE, 0, TAIL)
                        .reth(reth(TAIL))
                        .extension(ExtensionHeader.IMMEDIATE, word(IMMEDIATE)));
    }

    private void addReads() {
        add(
                "read-request",
                "A READ of 64 bytes",
                request(Opcode.RC_READ_REQUEST, 0, 0).reth(reth(TAIL)));
        add(
                "read-response-only",
                "Its response",
                answer(Opcode.RC_READ_RESPONSE_ONLY, psn - 1, Aeth.ACK).payload(payload(0, TAIL)));
        add(
                "read-request-long",
                "A READ of 2112 bytes, which takes three PSNs",
                request(Opcode.RC_READ_REQUEST, 0, 0).reth(reth(LONG_MESSAGE)));
        add(
                "read-response-first",
                "The start of its response",
                answer(Opcode.RC_READ_RESPONSE_FIRST, psn - 1, Aeth.ACK).payload(payload(0, MTU)));
        add(
                "read-response-middle",
                "Its second packet, which has no AETH",
                toClient(IPV4, header(Opcode.RC_READ_RESPONSE_MIDDLE, psn++)).payload(payload(MTU, MTU)));
        add(
                "read-response-last",
                "Its end",
                answer(Opcode.RC_READ_RESPONSE_LAST, psn++, Aeth.ACK).payload(payload(2 * MTU, TAIL)));
    }

    private void addAtomics() {
        add("compare-swap", "Swaps in a value if the other is found", atomic(Opcode.RC_COMPARE_SWAP, FOUND + 1, FOUND));
        add(
                "atomic-ack",
                "Its answer, with the value that was found",
                answer(Opcode.RC_ATOMIC_ACKNOWLEDGE, psn - 1, Aeth.ACK)
                        .extension(
                                ExtensionHeader.ATOMIC_ACK_ETH,
                                ByteBuffer.allocate(Long.BYTES).putLong(FOUND).array()));
        add("fetch-add", "Adds 5", atomic(Opcode.RC_FETCH_ADD, 5, 0));
    }

    private void addRefusals() {
        addNak("nak-rnr", "No receive buffer is posted: wait 1.28 ms", Aeth.RNR_NAK + RNR_TIMER);
        addNak("nak-sequence", "A packet is missing, and this is its PSN", Aeth.NAK_SEQUENCE_ERROR);
        addNak("nak-invalid-request", "Fatal: a wrong opcode or length", Aeth.NAK_INVALID_REQUEST);
        addNak("nak-access", "Fatal: a wrong key or range", Aeth.NAK_ACCESS_ERROR);
        addNak("nak-operational", "Fatal: the responder has failed", Aeth.NAK_OPERATIONAL_ERROR);
    }

    private void addVariations() {
        int first = Exchange.rep().startingPsn();
        Bth.Builder send = header(Opcode.RC_SEND_ONLY, first).ackRequest(true);
        Bth.Builder notice = header(Opcode.CNP, 0).set(Bth.BECN, true);
        byte[] message = payload(0, TAIL);
        add("send-ipv6", "As send-only, over IPv6", toServer(IPV6, send).payload(message));
        add(
                "ack-ipv6",
                "Its ACK",
                toClient(IPV6, header(Opcode.RC_ACKNOWLEDGE, first)).aeth(aeth(Aeth.ACK, 1)));
        add(
                "send-vlan",
                "As send-only, in VLAN 100",
                toServer(IPV4, send).payload(message).vlan(100, 3));
        add(
                "send-congested",
                "As send-only, with the ECN mark that draws a CNP",
                toServer(IPV4, send).payload(message).trafficClass(0x6B));
        add("cnp", "The client is to slow down", toClient(IPV4, notice).payload(new byte[CNP_RESERVED_BYTES]));
        add("cnp-ipv6", "The same over IPv6", toClient(IPV6, notice).payload(new byte[CNP_RESERVED_BYTES]));
        FrameBuilder spoilt = toServer(IPV4, send).payload(message);
        Frame broken = spoilt.icrc(spoilt.build().icrc() ^ 1).build();
        frames.add(new GoldenFrame("send-bad-icrc", "As send-only, with a wrong ICRC", broken, null, "bad-icrc"));
    }

    private void addNak(String name, String description, int syndrome) {
        add(name, description, answer(Opcode.RC_ACKNOWLEDGE, psn, syndrome));
    }

    private FrameBuilder atomic(Opcode opcode, long operand, long comparand) {
        ByteBuffer header = ByteBuffer.allocate(ExtensionHeader.ATOMIC_ETH.size());
        header.putLong(ADDRESS + LONG_MESSAGE).putInt(KEY).putLong(operand).putLong(comparand);
        return request(opcode, 0, 0).extension(ExtensionHeader.ATOMIC_ETH, header.array());
    }

    private FrameBuilder request(Opcode opcode, int offset, int length) {
        msn += opcode.endsMessage() ? 1 : 0;
        return toServer(IPV4, header(opcode, psn++).ackRequest(opcode.endsMessage()))
                .payload(payload(offset, length));
    }

    private FrameBuilder answer(Opcode opcode, int answered, int syndrome) {
        return toClient(IPV4, header(opcode, answered)).aeth(aeth(syndrome, msn));
    }

    private static FrameBuilder toServer(Exchange on, Bth.Builder header) {
        return on.fromClient().bth(header.destinationQp(Exchange.SERVER_QPN).build());
    }

    private static FrameBuilder toClient(Exchange on, Bth.Builder header) {
        return on.fromServer().bth(header.destinationQp(on.req().localQpn()).build());
    }

    private static Bth.Builder header(Opcode opcode, int number) {
        return Bth.builder().opcode(opcode).psn(number);
    }

    private static Aeth aeth(int syndrome, int messages) {
        return Aeth.builder().syndrome(syndrome).msn(messages).build();
    }

    private static Reth reth(int length) {
        return Reth.builder()
                .virtualAddress(ADDRESS)
                .remoteKey(KEY)
                .length(length)
                .build();
    }

    /** Bytes rise from 1 to 251 and start again, so that none looks like a pad, and no two packets of a message agree. */
    private static byte[] payload(int offset, int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) (1 + (offset + i) % 251);
        }
        return bytes;
    }

    private static byte[] word(int value) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
    }

    private void add(String name, String description, FrameBuilder frame) {
        frames.add(new GoldenFrame(name, description, frame.build(), null, null));
    }
}
