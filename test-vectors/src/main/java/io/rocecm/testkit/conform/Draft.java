package io.rocecm.testkit.conform;

import io.rocecm.codec.Mtu;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.internal.Psn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A data message of ours with every field settled, and the packets that it makes. */
final class Draft {
    static final int LONGEST = 1 << 20;

    private static final int USUAL_LENGTH = 64;
    private static final int CNP_LENGTH = 16;
    /** 1.28 ms. */
    private static final int USUAL_RNR_TIMER = 14;

    private final DataType type;
    private final DataChannel channel;
    private final Map<DataField, Long> values = new HashMap<>();
    private final int mtu;
    private Payload payload = Payload.Filled.FIRST_PATTERN;
    private long position;
    private int firstPart;
    private int lastPart;

    private Draft(DataType type, DataChannel channel) {
        this.type = type;
        this.channel = channel;
        mtu = channel.link().mtu();
    }

    /** Fills in what the step leaves out, and counts the message as sent. */
    static Draft of(int line, Shape shape, DataChannel channel) throws Setback {
        Draft draft = new Draft(shape.type(), channel);
        if (shape.again()) {
            Draft earlier = channel.drafts.get(shape.type());
            if (earlier == null) {
                throw Setback.skip(line, "no " + shape.type() + " has been sent that could be sent again");
            }
            draft.values.putAll(earlier.values);
            draft.payload = earlier.payload;
        }
        for (Shape.Clause clause : shape.clauses()) {
            draft.values.put(clause.field(), clause.low(channel));
        }
        draft.payload = Objects.requireNonNullElse(shape.payload(), draft.payload);
        boolean counts = !draft.values.containsKey(DataField.PSN);
        draft.fillIn(line);
        draft.choose(line, shape.find(DataField.PART));
        draft.record(counts);
        return draft;
    }

    private void fillIn(int line) throws Setback {
        values.putIfAbsent(DataField.PSN, usualPsn());
        values.putIfAbsent(DataField.LENGTH, usualLength());
        if (length() < 0 || (type.isCut() && length() > (isOnePacket() ? 2L * Mtu.MTU_4096.bytes() : LONGEST))) {
            throw Setback.skip(line, "a message has 0 bytes to 1 MiB, and one packet up to 8 KiB, not " + length());
        }
        position = type == DataType.RESPONSE ? channel.readToAnswer.position() : get(DataField.OFFSET, 0);
    }

    private long usualPsn() {
        return switch (type) {
            case ACK, ATOMIC_ACK -> channel.nextPeer - 1;
            case NAK, RNR -> channel.lastTaken.psn();
            case RESPONSE -> channel.readToAnswer.psn();
            case CNP -> 0;
            default -> channel.nextOwn;
        };
    }

    private long usualLength() {
        if (type == DataType.RESPONSE) {
            return channel.readToAnswer.length();
        }
        if (payload instanceof Payload.Written written) {
            return written.length();
        }
        return type.isCut() || type == DataType.READ ? USUAL_LENGTH : 0;
    }

    private void choose(int line, Optional<Shape.Clause> part) throws Setback {
        long first = part.isPresent() ? part.get().low(channel) : 0;
        long last = part.isPresent() ? part.get().high(channel) : packets() - 1;
        if (first < 0 || first > last || last >= packets()) {
            throw Setback.skip(line, "this " + type + " has only the parts 0 to " + (packets() - 1));
        }
        firstPart = (int) first;
        lastPart = (int) last;
    }

    private void record(boolean counts) {
        channel.drafts.put(type, this);
        if (!type.isRequest()) {
            return;
        }
        long psn = get(DataField.PSN, 0);
        channel.lastSent = new DataChannel.Request(psn, packets(), length(), position, false);
        channel.nextOwn += counts ? packets() : 0;
        if (type == DataType.READ) {
            channel.lastRead = new DataChannel.Request(
                    psn + firstPart, lastPart - firstPart + 1, chosenLength(), position + skipped(), firstPart > 0);
            if (counts) {
                channel.reads.add(channel.lastRead);
            } else {
                channel.reads.clear();
            }
        }
    }

    /** Those of the chosen parts. A READ asks for them all in one. */
    List<Frame> frames(Supplier<FrameBuilder> addressed) throws Setback {
        int[] bytes = type.isCut() ? payload.bytes((int) length(), position, channel) : new int[0];
        List<Frame> frames = new ArrayList<>();
        for (int index = firstPart; index <= (type.isCut() ? lastPart : firstPart); index++) {
            int start = type.isCut() ? index * mtu : 0;
            int end = index == packets() - 1 || !type.isCut() ? bytes.length : start + mtu;
            byte[] piece = new byte[type == DataType.CNP ? CNP_LENGTH : end - start];
            for (int i = start; i < end; i++) {
                piece[i - start] = (byte) bytes[i];
            }
            frames.add(frame(addressed.get().payload(piece), index));
        }
        return frames;
    }

    private Frame frame(FrameBuilder frame, int index) throws Setback {
        boolean last = !type.isCut() || index == packets() - 1;
        Opcode opcode = opcode(index, last);
        DataPeer.Link link = channel.link();
        long first = type.isResponse() ? link.ownPsn() : link.peerPsn();
        byte[] bth = Bth.builder()
                .opcode(opcode)
                .destinationQp(link.peerQpn())
                .ackRequest(type.isRequest() && last)
                .psn(type == DataType.CNP ? 0 : Psn.plus(first, get(DataField.PSN, 0) + index))
                .build()
                .toBytes();
        Bth.BECN.write(bth, 0, type == DataType.CNP ? 1 : 0);
        values.forEach((field, value) -> {
            if (field.place() == DataField.Place.BTH) {
                field.field().write(bth, 0, value);
            }
        });
        frame.bth(Bth.decode(bth, 0).orElseThrow());
        for (ExtensionHeader header : opcode.headers()) {
            frame.extension(header, extension(header));
        }
        ifGiven(DataField.TRAFFIC_CLASS, frame::trafficClass);
        ifGiven(DataField.HOP_LIMIT, frame::hopLimit);
        ifGiven(DataField.IDENTIFICATION, frame::identification);
        ifGiven(DataField.FLOW_LABEL, frame::flowLabel);
        ifGiven(DataField.SOURCE_PORT, frame::sourcePort);
        ifGiven(DataField.UDP_CHECKSUM, has -> frame.udpChecksum(has == 1));
        Frame good = frame.build();
        return get(DataField.ICRC, 0) == 0 ? good : frame.icrc(good.icrc() ^ 1).build();
    }

    private Opcode opcode(int index, boolean last) {
        Opcode plain = type.opcode(index, packets());
        if (last && values.containsKey(DataField.INVALIDATE)) {
            plain = index == 0 ? Opcode.RC_SEND_ONLY_WITH_INVALIDATE : Opcode.RC_SEND_LAST_WITH_INVALIDATE;
        } else if (last && values.containsKey(DataField.IMMEDIATE)) {
            plain = Opcode.of(plain.code() + 1);
        }
        return Opcode.of((int) get(DataField.OPCODE, plain.code()));
    }

    private byte[] extension(ExtensionHeader header) throws Setback {
        Map<DataField, Long> fields = new HashMap<>(values);
        if (header == ExtensionHeader.RETH) {
            aim(fields, DataField.ADDRESS, DataField.KEY, length() > 0);
            fields.putIfAbsent(DataField.RETH_LENGTH, type == DataType.READ ? chosenLength() : length());
        } else if (header == ExtensionHeader.ATOMIC_ETH) {
            aim(fields, DataField.ATOMIC_ADDRESS, DataField.ATOMIC_KEY, true);
        }
        int syndrome = type == DataType.NAK
                ? Aeth.NAK_SEQUENCE_ERROR
                : type == DataType.RNR ? Aeth.RNR_NAK + USUAL_RNR_TIMER : Aeth.ACK;
        fields.putIfAbsent(DataField.SYNDROME, (long) syndrome);
        fields.putIfAbsent(DataField.MSN, Math.max(0, channel.messagesTaken - (syndrome == Aeth.ACK ? 0 : 1)));
        byte[] bytes = new byte[header.size()];
        fields.forEach((field, value) -> {
            if (field.header() == header) {
                field.field().write(bytes, 0, field.wrap(value));
            }
        });
        return bytes;
    }

    /** A request for no bytes needs no region. */
    private void aim(Map<DataField, Long> fields, DataField address, DataField key, boolean needed) throws Setback {
        if (needed || channel.hasRegion()) {
            long base = fields.containsKey(address) ? get(address, 0) : channel.get(Amount.Variable.ADDRESS);
            fields.put(address, base + position + skipped());
            fields.put(key, fields.containsKey(key) ? get(key, 0) : channel.get(Amount.Variable.KEY));
        }
    }

    private void ifGiven(DataField field, Consumer<Integer> setter) {
        if (values.containsKey(field)) {
            setter.accept((int) get(field, 0));
        }
    }

    private boolean isOnePacket() {
        return values.containsKey(DataField.OPCODE);
    }

    private int packets() {
        return isOnePacket() ? 1 : channel.packetsFor(length());
    }

    private long length() {
        return get(DataField.LENGTH, 0);
    }

    private long skipped() {
        return (long) firstPart * mtu;
    }

    private long chosenLength() {
        return Math.min(length(), (lastPart + 1L) * mtu) - skipped();
    }

    private long get(DataField field, long otherwise) {
        return values.getOrDefault(field, otherwise);
    }
}
