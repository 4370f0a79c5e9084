package io.rocecm.codec.frame;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What a BTH opcode means: its transport, its operation and the headers that follow. There is one instance for each of the
 * 256 codes. An unknown code has no headers, so all that follows its BTH is payload.
 */
public final class Opcode {
    private static final List<Opcode> ALL =
            IntStream.range(0, 256).mapToObj(Opcode::new).toList();

    public static final Opcode RC_SEND_FIRST = of(0x00);
    public static final Opcode RC_SEND_MIDDLE = of(0x01);
    public static final Opcode RC_SEND_LAST = of(0x02);
    public static final Opcode RC_SEND_LAST_WITH_IMMEDIATE = of(0x03);
    public static final Opcode RC_SEND_ONLY = of(0x04);
    public static final Opcode RC_SEND_ONLY_WITH_IMMEDIATE = of(0x05);
    public static final Opcode RC_WRITE_FIRST = of(0x06);
    public static final Opcode RC_WRITE_MIDDLE = of(0x07);
    public static final Opcode RC_WRITE_LAST = of(0x08);
    public static final Opcode RC_WRITE_LAST_WITH_IMMEDIATE = of(0x09);
    public static final Opcode RC_WRITE_ONLY = of(0x0A);
    public static final Opcode RC_WRITE_ONLY_WITH_IMMEDIATE = of(0x0B);
    public static final Opcode RC_READ_REQUEST = of(0x0C);
    public static final Opcode RC_READ_RESPONSE_FIRST = of(0x0D);
    public static final Opcode RC_READ_RESPONSE_MIDDLE = of(0x0E);
    public static final Opcode RC_READ_RESPONSE_LAST = of(0x0F);
    public static final Opcode RC_READ_RESPONSE_ONLY = of(0x10);
    public static final Opcode RC_ACKNOWLEDGE = of(0x11);
    public static final Opcode RC_ATOMIC_ACKNOWLEDGE = of(0x12);
    public static final Opcode RC_COMPARE_SWAP = of(0x13);
    public static final Opcode RC_FETCH_ADD = of(0x14);
    public static final Opcode RC_SEND_LAST_WITH_INVALIDATE = of(0x16);
    public static final Opcode RC_SEND_ONLY_WITH_INVALIDATE = of(0x17);

    /** The opcode of every CM message. */
    public static final Opcode UD_SEND_ONLY = of(0x64);

    public static final Opcode UD_SEND_ONLY_WITH_IMMEDIATE = of(0x65);

    /** A congestion notification. Its 16 reserved bytes count as payload. */
    public static final Opcode CNP = of(0x81);

    /** The service that the top three bits name. */
    public enum Transport {
        RC,
        UC,
        RD,
        UD,
        CNP,
        XRC,
        VENDOR
    }

    /** What the packet does, which the low five bits name. */
    public enum Operation {
        SEND_FIRST(0x00),
        SEND_MIDDLE(0x01),
        SEND_LAST(0x02),
        SEND_LAST_WITH_IMMEDIATE(0x03),
        SEND_ONLY(0x04),
        SEND_ONLY_WITH_IMMEDIATE(0x05),
        WRITE_FIRST(0x06),
        WRITE_MIDDLE(0x07),
        WRITE_LAST(0x08),
        WRITE_LAST_WITH_IMMEDIATE(0x09),
        WRITE_ONLY(0x0A),
        WRITE_ONLY_WITH_IMMEDIATE(0x0B),
        READ_REQUEST(0x0C),
        READ_RESPONSE_FIRST(0x0D),
        READ_RESPONSE_MIDDLE(0x0E),
        READ_RESPONSE_LAST(0x0F),
        READ_RESPONSE_ONLY(0x10),
        ACKNOWLEDGE(0x11),
        ATOMIC_ACKNOWLEDGE(0x12),
        COMPARE_SWAP(0x13),
        FETCH_ADD(0x14),
        RESYNC(0x15),
        SEND_LAST_WITH_INVALIDATE(0x16),
        SEND_ONLY_WITH_INVALIDATE(0x17),
        CONGESTION_NOTIFICATION(-1),
        UNKNOWN(-1),
        FLUSH(0x1C),
        ATOMIC_WRITE(0x1D);

        private final int code;

        Operation(int code) {
            this.code = code;
        }
    }

    private final int code;
    private final Transport transport;
    private final Operation operation;
    private final List<ExtensionHeader> headers;
    private final int headersSize;

    private Opcode(int code) {
        this.code = code;
        transport = switch (code >> 5) {
            case 0 -> Transport.RC;
            case 1 -> Transport.UC;
            case 2 -> Transport.RD;
            case 3 -> Transport.UD;
            case 4 -> Transport.CNP;
            case 5 -> Transport.XRC;
            default -> Transport.VENDOR;
        };
        operation = operationOf(transport, code & 0x1F);
        headers = operation == Operation.UNKNOWN ? List.of() : List.copyOf(headersOf(transport, operation));
        headersSize = headers.isEmpty()
                ? 0
                : headers.stream().mapToInt(ExtensionHeader::size).sum();
    }

    /** The opcode with this code, 0 to 255. Allocates nothing. */
    public static Opcode of(int code) {
        if (code < 0 || code > 0xFF) {
            throw new IllegalArgumentException("an opcode must be 0 to 255, not " + code);
        }
        return ALL.get(code);
    }

    public int code() {
        return code;
    }

    public Transport transport() {
        return transport;
    }

    public Operation operation() {
        return operation;
    }

    /** The headers between the BTH and the payload, in wire order. */
    public List<ExtensionHeader> headers() {
        return headers;
    }

    /** Bytes between the BTH and the payload. */
    public int headersSize() {
        return headersSize;
    }

    public boolean carries(ExtensionHeader header) {
        return headers.contains(header);
    }

    /** Where a header starts, in bytes from the start of the BTH. One that the opcode does not carry is refused. */
    public int offsetOf(ExtensionHeader header) {
        int offset = Bth.SIZE;
        for (int i = 0; i < headers.size(); i++) {
            if (headers.get(i) == header) {
                return offset;
            }
            offset += headers.get(i).size();
        }
        throw new IllegalArgumentException(this + " carries no " + header);
    }

    /** Whether the packet answers a request, and so has a PSN from the other direction's sequence. */
    public boolean isResponse() {
        return isResponse(operation);
    }

    /** Whether the packet is the first, or the only one, of its message. */
    public boolean startsMessage() {
        return switch (operation) {
            case SEND_MIDDLE,
                    SEND_LAST,
                    SEND_LAST_WITH_IMMEDIATE,
                    SEND_LAST_WITH_INVALIDATE,
                    WRITE_MIDDLE,
                    WRITE_LAST,
                    WRITE_LAST_WITH_IMMEDIATE,
                    READ_RESPONSE_MIDDLE,
                    READ_RESPONSE_LAST -> false;
            default -> true;
        };
    }

    /** Whether the packet is the last, or the only one, of its message. Any other carries exactly one MTU. */
    public boolean endsMessage() {
        return switch (operation) {
            case SEND_FIRST, SEND_MIDDLE, WRITE_FIRST, WRITE_MIDDLE, READ_RESPONSE_FIRST, READ_RESPONSE_MIDDLE -> false;
            default -> true;
        };
    }

    /** A name such as {@code RC_SEND_ONLY}, {@code CNP} or {@code UNKNOWN_0x1f}. */
    @Override
    public String toString() {
        return switch (operation) {
            case UNKNOWN -> "UNKNOWN_0x" + Integer.toHexString(code);
            case CONGESTION_NOTIFICATION -> "CNP";
            default -> transport + "_" + operation;
        };
    }

    private static Operation operationOf(Transport transport, int code) {
        if (transport == Transport.CNP && code == 1) {
            return Operation.CONGESTION_NOTIFICATION;
        }
        boolean defined = switch (transport) {
            case RC, XRC -> code != Operation.RESYNC.code;
            case UC -> code <= Operation.WRITE_ONLY_WITH_IMMEDIATE.code;
            case RD -> code <= Operation.RESYNC.code;
            case UD -> code == Operation.SEND_ONLY.code || code == Operation.SEND_ONLY_WITH_IMMEDIATE.code;
            case CNP, VENDOR -> false;
        };
        for (Operation operation : Operation.values()) {
            if (defined && operation.code == code) {
                return operation;
            }
        }
        return Operation.UNKNOWN;
    }

    private static boolean isResponse(Operation operation) {
        return operation.code >= Operation.READ_RESPONSE_FIRST.code
                && operation.code <= Operation.ATOMIC_ACKNOWLEDGE.code;
    }

    private static Set<ExtensionHeader> headersOf(Transport transport, Operation operation) {
        Set<ExtensionHeader> headers = switch (operation) {
            case SEND_LAST_WITH_IMMEDIATE, SEND_ONLY_WITH_IMMEDIATE, WRITE_LAST_WITH_IMMEDIATE ->
                EnumSet.of(ExtensionHeader.IMMEDIATE);
            case SEND_LAST_WITH_INVALIDATE, SEND_ONLY_WITH_INVALIDATE -> EnumSet.of(ExtensionHeader.IETH);
            case WRITE_FIRST, WRITE_ONLY, READ_REQUEST, ATOMIC_WRITE -> EnumSet.of(ExtensionHeader.RETH);
            case FLUSH -> EnumSet.of(ExtensionHeader.FETH, ExtensionHeader.RETH);
            case WRITE_ONLY_WITH_IMMEDIATE -> EnumSet.of(ExtensionHeader.RETH, ExtensionHeader.IMMEDIATE);
            case READ_RESPONSE_FIRST, READ_RESPONSE_LAST, READ_RESPONSE_ONLY, ACKNOWLEDGE ->
                EnumSet.of(ExtensionHeader.AETH);
            case ATOMIC_ACKNOWLEDGE -> EnumSet.of(ExtensionHeader.AETH, ExtensionHeader.ATOMIC_ACK_ETH);
            case COMPARE_SWAP, FETCH_ADD -> EnumSet.of(ExtensionHeader.ATOMIC_ETH);
            default -> EnumSet.noneOf(ExtensionHeader.class);
        };
        boolean request = !isResponse(operation);
        if (transport == Transport.RD) {
            headers.add(ExtensionHeader.RDETH);
        }
        if (request && (transport == Transport.UD || transport == Transport.RD)) {
            headers.add(ExtensionHeader.DETH);
        }
        if (request && transport == Transport.XRC) {
            headers.add(ExtensionHeader.XRCETH);
        }
        return headers;
    }
}
