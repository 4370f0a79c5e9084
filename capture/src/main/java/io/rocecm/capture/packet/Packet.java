package io.rocecm.capture.packet;

import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.file.LinkType;
import io.rocecm.codec.Field;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Opcode;
import java.util.Arrays;
import java.util.List;

/**
 * A captured frame, taken apart. A {@link Dissector} fills the same instance for every frame and the bytes are the
 * reader's, so {@link #copy()} what must be kept. The codec values that it hands out are copies, and immutable.
 * Not thread-safe, but any number of threads may read a copy.
 *
 * <p>Nothing is allocated by {@link #get}, by the methods that return a number or an enum, or by {@link #hasDefects}.
 */
@SuppressWarnings("EnumOrdinal") // Ordinals index only private storage, where maps would allocate for every frame.
public final class Packet {
    private static final int ABSENT = -1;
    private static final int LAYERS = Layer.values().length;
    private static final Opcode NO_OPCODE = Opcode.of(0);

    /** What a frame holds. */
    public enum Kind {
        /** A CM message, or something meant as one: see {@link Packet#defects()} and {@link Packet#isCut()}. */
        CM,
        /** Any other packet with a BTH: data, acknowledgements, congestion notices, other management classes. */
        TRANSPORT,
        /** RoCE or InfiniBand that ends before its BTH does, in the capture or on the wire. */
        UNREADABLE,
        /** A TCP segment, which may be iWARP. */
        TCP,
        /** Other traffic, or a link type that is not supported. */
        OTHER
    }

    private final int[] offsets = new int[LAYERS];
    private CapturedFrame frame;
    private byte[] bytes;

    // The dissectors write these.
    Kind kind = Kind.OTHER;
    Encapsulation encapsulation = Encapsulation.UNKNOWN;
    MessageType messageType = MessageType.UNKNOWN;
    IcrcState icrcState = IcrcState.ABSENT;
    // Every step of an analysis asks for these, so they are read once.
    Host source = RecentHosts.NONE;
    Host destination = RecentHosts.NONE;
    Opcode opcode = NO_OPCODE;
    int destinationQp;
    int psn;
    int icrc;

    /** Where the captured bytes of the packet end; once its length is known, that is before any padding and FCS. */
    int end;

    /** Where the captured bytes of a MAD end. */
    int madEnd;

    int missingBytes;
    int payloadLength;
    int vlanCount;
    int expectedIcrc;
    int defects;
    long copyOf;
    /** A digest of where the frame was seen, beyond what its headers say: interface, direction, mirror session. */
    long vantage;

    Packet() {
        frame = CapturedFrame.of(0, 0, LinkType.UNSUPPORTED, new byte[0]);
        bytes = frame.bytes();
    }

    void reset(CapturedFrame next) {
        frame = next;
        bytes = next.bytes();
        forgetLayers();
        kind = Kind.OTHER;
        encapsulation = Encapsulation.UNKNOWN;
        messageType = MessageType.UNKNOWN;
        icrcState = IcrcState.ABSENT;
        end = next.offset() + next.capturedLength();
        missingBytes = next.originalLength() - next.capturedLength();
        opcode = NO_OPCODE;
        destinationQp = 0;
        psn = 0;
        icrc = 0;
        payloadLength = 0;
        expectedIcrc = 0;
        defects = 0;
        copyOf = 0;
        vantage = next.interfaceId();
    }

    void forgetLayers() {
        Arrays.fill(offsets, ABSENT);
        vlanCount = 0;
    }

    /** Records a layer if {@code size} bytes of it were captured. */
    boolean mark(Layer layer, int at, int size) {
        boolean captured = at + size <= end;
        if (captured) {
            offsets[layer.ordinal()] = at;
        }
        return captured;
    }

    Layer ipLayer() {
        return has(Layer.IPV4) ? Layer.IPV4 : Layer.IPV6;
    }

    void flagIf(boolean broken, Defect defect) {
        defects |= broken ? 1 << defect.ordinal() : 0;
    }

    /** The record that was dissected, with its number and time. */
    public CapturedFrame frame() {
        return frame;
    }

    public Kind kind() {
        return kind;
    }

    /** Whether the kind is {@link Kind#CM}, {@link Kind#TRANSPORT} or {@link Kind#UNREADABLE}. */
    public boolean isRdma() {
        return kind != Kind.TCP && kind != Kind.OTHER;
    }

    public Encapsulation encapsulation() {
        return encapsulation;
    }

    /** The array that offsets refer to. It is shared: do not write to it. */
    public byte[] bytes() {
        return bytes;
    }

    /** Whether the packet has the layer: all of a header, or at least one byte of a MAD, message or payload. */
    public boolean has(Layer layer) {
        return offsets[layer.ordinal()] != ABSENT;
    }

    /** Whether the packet has the layer, and the capture holds that field of it. */
    public boolean has(Layer layer, Field field) {
        int at = offsets[layer.ordinal()];
        if (at == ABSENT) {
            return false;
        }
        int limit = layer == Layer.MAD || layer == Layer.MESSAGE ? madEnd : end;
        return field.position() + field.width() <= Byte.SIZE * (limit - at);
    }

    /** A field of up to 64 bits, unsigned, or 0 if it is not there: {@code get(Layer.MESSAGE, Req.LOCAL_QPN)}. */
    public long get(Layer layer, Field field) {
        return has(layer, field) ? field.read(bytes, offset(layer)) : 0;
    }

    /** Like {@link #get}; a field of 32 bits may come out negative. */
    public int getInt(Layer layer, Field field) {
        return (int) get(layer, field);
    }

    /** Where the layer starts in {@link #bytes()}, or -1. */
    public int offset(Layer layer) {
        return offsets[layer.ordinal()];
    }

    /** Where the captured part of the packet ends in {@link #bytes()}: after the ICRC, before padding, FCS or VCRC. */
    public int endOffset() {
        return end;
    }

    /** How many VLAN tags the frame has. */
    public int vlanCount() {
        return vlanCount;
    }

    /** The sender's IP address, GID or LID. Hex that starts at the BTH or the MAD has none. */
    public Host source() {
        return source;
    }

    /** The receiver, like {@link #source()}. */
    public Host destination() {
        return destination;
    }

    /** The BTH's opcode. Hex that starts at the MAD counts as a UD send. */
    public Opcode opcode() {
        return opcode;
    }

    /** The BTH's destination queue pair, or 0 without a BTH. */
    public int destinationQp() {
        return destinationQp;
    }

    /** The BTH's sequence number, or 0 without a BTH. */
    public int psn() {
        return psn;
    }

    /** The bytes of {@link Layer#PAYLOAD} that were sent, captured or not. For a CM packet that is the MAD. */
    public int payloadLength() {
        return payloadLength;
    }

    /** The bytes of {@link Layer#PAYLOAD} that the capture holds. */
    public int capturedPayloadLength() {
        return has(Layer.PAYLOAD) ? Math.min(payloadLength, end - offset(Layer.PAYLOAD)) : 0;
    }

    /** A copy of the captured part of the payload. */
    public byte[] payload() {
        int start = Math.max(offset(Layer.PAYLOAD), 0);
        return Arrays.copyOfRange(bytes, start, start + capturedPayloadLength());
    }

    /** Whether the capture lacks the end of the packet. An {@linkplain IcrcState#ABSENT absent} ICRC does not count. */
    public boolean isCut() {
        return missingBytes > 0;
    }

    /** How many bytes a snap length, or a mirror that truncates, took from the end of the packet. */
    public int missingBytes() {
        return missingBytes;
    }

    /**
     * The message that a CM packet's attribute id names, even if its class is wrong. It is {@link MessageType#UNKNOWN}
     * for any other packet, and if the id was not captured.
     */
    public MessageType messageType() {
        return messageType;
    }

    /**
     * The MAD as it was sent, with zeros for the part that is missing: {@link #has(Layer, Field)} tells those apart.
     *
     * @throws IllegalStateException unless the kind is {@link Kind#CM}
     */
    public Mad mad() {
        return decodeMad(madBytes());
    }

    /** Like {@code mad().message()}, but always of the {@link #messageType()}. */
    public CmMessage message() {
        byte[] mad = madBytes();
        MadHeader.MANAGEMENT_CLASS.write(mad, 0, MadHeader.CM_CLASS);
        return decodeMad(mad).message();
    }

    private byte[] madBytes() {
        if (kind != Kind.CM) {
            throw new IllegalStateException(frame + " is " + kind + ", not a CM message");
        }
        byte[] mad = new byte[Mad.SIZE];
        System.arraycopy(bytes, Math.max(offset(Layer.MAD), 0), mad, 0, Math.min(capturedPayloadLength(), Mad.SIZE));
        return mad;
    }

    private static Mad decodeMad(byte[] mad) {
        return Mad.wrap(mad, 0, Mad.SIZE).orElseThrow();
    }

    public IcrcState icrcState() {
        return icrcState;
    }

    /** The ICRC in the packet, as {@link Icrc#VALUE} reads it, or 0 without {@link Layer#ICRC}. */
    public int icrc() {
        return icrc;
    }

    /** The ICRC that the packet should have, or 0 if the capture lacks some of what it covers. */
    public int expectedIcrc() {
        return expectedIcrc;
    }

    public boolean hasDefects() {
        return defects != 0;
    }

    public boolean has(Defect defect) {
        return (defects & 1 << defect.ordinal()) != 0;
    }

    /** The packet's defects, outermost header first. Fields that were not captured give none. */
    public List<Defect> defects() {
        return hasDefects() ? Arrays.stream(Defect.values()).filter(this::has).toList() : List.of();
    }

    /** Whether this is a second sighting of a packet, from a mirror port or {@code -i any}, and no retransmission. */
    public boolean isCopy() {
        return copyOf != 0;
    }

    /** The number of the frame of which this {@linkplain #isCopy() is a copy}, or 0. */
    public long copyOf() {
        return copyOf;
    }

    /** A packet with the same content that no dissector or reader will change. */
    public Packet copy() {
        Packet copy = new Packet();
        copy.reset(frame.copy());
        Arrays.setAll(copy.offsets, i -> offsets[i] == ABSENT ? ABSENT : offsets[i] - frame.offset());
        copy.end = end - frame.offset();
        copy.madEnd = madEnd - frame.offset();
        copy.source = source;
        copy.destination = destination;
        copy.opcode = opcode;
        copy.destinationQp = destinationQp;
        copy.psn = psn;
        copy.icrc = icrc;
        copy.kind = kind;
        copy.encapsulation = encapsulation;
        copy.messageType = messageType;
        copy.icrcState = icrcState;
        copy.missingBytes = missingBytes;
        copy.payloadLength = payloadLength;
        copy.vlanCount = vlanCount;
        copy.expectedIcrc = expectedIcrc;
        copy.defects = defects;
        copy.copyOf = copyOf;
        return copy;
    }

    @Override
    public String toString() {
        return frame + ": " + (kind == Kind.CM ? messageType : kind);
    }
}
