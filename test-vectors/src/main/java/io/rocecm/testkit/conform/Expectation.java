package io.rocecm.testkit.conform;

import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import java.io.ByteArrayOutputStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** One choice of a step that expects data, with what it leaves out filled in. It judges the packets of one message. */
final class Expectation {
    private static final long LIMITED_MEMBER_KEY = 0x7FFF;
    private static final long DEFAULT_KEY = 0xFFFF;

    final DataType type;

    private final int line;
    private final DataChannel channel;
    private final int mtu;
    private final Shape shape;
    private final Shape.Clause psn;
    /** The request as it first came, if it is expected again. */
    private final List<TransportPacket> original;

    private final DataChannel.Request read;
    private final Set<Mismatch> mismatches = new LinkedHashSet<>();

    Expectation(int line, Shape written, DataChannel channel) throws Setback {
        this.line = line;
        this.channel = channel;
        type = written.type();
        mtu = channel.link().mtu();
        original = written.again() ? channel.taken.getOrDefault(type, List.of()) : List.of();
        if (written.again() && original.isEmpty()) {
            throw Setback.skip(line, "no " + type + " has come that could come again");
        }
        read = Objects.requireNonNullElse(channel.reads.peek(), channel.lastRead);
        shape = filledIn(written);
        psn = shape.find(DataField.PSN).orElseThrow();
    }

    private Shape filledIn(Shape written) throws Setback {
        if (written.again()) {
            long first = channel.psnOf(original.get(0));
            Optional<Shape.Clause> part = written.find(DataField.PART);
            long from = first + (part.isPresent() ? part.get().low(channel) : 0);
            // A peer may go back further than it must. Its earlier packets are passed over, but a READ is only one.
            return written.orElse(line, DataField.PSN, type == DataType.READ ? first : from, from);
        }
        return switch (type) {
            case ACK, ATOMIC_ACK -> written.orElse(line, DataField.PSN, channel.nextOwn - 1, channel.nextOwn - 1);
            case NAK, RNR -> written.orElse(line, DataField.PSN, channel.lastSent.psn(), channel.lastSent.last());
            case RESPONSE ->
                written.orElse(line, DataField.PSN, read.psn(), read.psn())
                        .orElse(line, DataField.LENGTH, read.length(), read.length());
            default -> written.orElse(line, DataField.PSN, channel.nextPeer, channel.nextPeer);
        };
    }

    boolean isAgain() {
        return shape.again();
    }

    boolean begins(TransportPacket packet) throws Setback {
        return packet.is(type) && psn.holds(channel.psnOf(packet), channel);
    }

    long lowestPsn() throws Setback {
        return psn.relation() == ScenarioStep.Relation.AT_MOST ? 0 : psn.low(channel);
    }

    /** Whether more packets belong to the message. Judging ends at the first that is out of shape. */
    boolean goesOnAfter(List<TransportPacket> packets) {
        Frame last = packets.get(packets.size() - 1).frame();
        boolean due =
                type == DataType.RESPONSE ? packets.size() < read.packets() : packets.size() * mtu < Draft.LONGEST;
        return due
                && !last.opcode().endsMessage()
                && last.payloadLength() == mtu
                && shape.find(DataField.OPCODE).isEmpty();
    }

    List<Mismatch> judge(List<TransportPacket> packets) throws Setback {
        mismatches.clear();
        long first = channel.psnOf(packets.get(0));
        for (int i = 0; i < packets.size(); i++) {
            judgeEnvelope(packets.get(i).frame());
            if (i > 0) {
                require("psn", first + i, channel.psnOf(packets.get(i)));
            }
        }
        if (type.isCut() && shape.find(DataField.OPCODE).isEmpty()) {
            judgeCutting(packets);
        }
        if (mismatches.isEmpty()) {
            for (Shape.Clause clause : shape.clauses()) {
                judgeClause(clause, packets);
            }
        }
        if (mismatches.isEmpty() && isAgain()) {
            judgeRepeat(packets, first - channel.psnOf(original.get(0)));
        } else if (mismatches.isEmpty() && shape.payload() != null) {
            byte[] seen = joined(packets);
            if (shape.payload() instanceof Payload.Written written && seen.length < written.length()) {
                require("length", written.length(), seen.length);
            }
            judgeBytes(
                    shape.payload().bytes(seen.length, type == DataType.RESPONSE ? read.position() : 0, channel), seen);
        }
        return List.copyOf(mismatches);
    }

    private void judgeEnvelope(Frame frame) {
        DataField partition = DataField.of(Bth.PARTITION_KEY);
        usually(DataField.ICRC, 0, frame);
        usually(DataField.IP_CHECKSUM, 0, frame);
        usually(DataField.of(Bth.VERSION), 0, frame);
        usually(DataField.of(Bth.DESTINATION_QP), channel.link().ownQpn(), frame);
        if (partition.read(frame).orElseThrow() != LIMITED_MEMBER_KEY) {
            usually(partition, DEFAULT_KEY, frame);
        }
        require("bth.padCount", -frame.payloadLength() & 3, frame.bth().padCount());
        if (!type.isCut()) {
            require("length", 0, frame.payloadLength());
        }
    }

    private void usually(DataField field, long wanted, Frame frame) {
        long seen = field.read(frame).orElseThrow();
        if (seen != wanted && shape.find(field).isEmpty()) {
            mismatches.add(new Mismatch(field.name(), field.show(wanted), field.show(seen)));
        }
    }

    private void judgeCutting(List<TransportPacket> packets) {
        // Linux resumes a READ's response with Middle, and others with First.
        boolean anyStart = isAgain() || (type == DataType.RESPONSE && read.resumed());
        for (int i = 0; i < packets.size(); i++) {
            Frame frame = packets.get(i).frame();
            Opcode opcode = frame.opcode();
            int length = frame.payloadLength();
            boolean starts = i == 0 ? anyStart || opcode.startsMessage() : !opcode.startsMessage();
            if (length > mtu || (length < mtu && !opcode.endsMessage())) {
                mismatches.add(new Mismatch("length", "packets of " + mtu + " bytes", "one of " + length));
            } else if (!starts || !packets.get(i).is(type) || opcode.endsMessage() != (i == packets.size() - 1)) {
                mismatches.add(new Mismatch(
                        "bth.opcode", type.opcode(i, packets.size()).toString(), opcode.toString()));
            }
        }
        if (mismatches.isEmpty()) {
            packets.get(0)
                    .frame()
                    .reth()
                    .ifPresent(reth -> require("reth.length", joined(packets).length, reth.length()));
        }
    }

    private void judgeClause(Shape.Clause clause, List<TransportPacket> packets) throws Setback {
        DataField field = clause.field();
        if (field.equals(DataField.PART)) {
            return;
        }
        Optional<Long> seen;
        if (field.equals(DataField.PSN)) {
            seen = Optional.of(channel.psnOf(packets.get(0)));
        } else if (field.equals(DataField.LENGTH)) {
            seen = Optional.of(length(packets));
        } else {
            seen = packets.stream()
                    .flatMap(packet -> field.read(packet.frame()).stream())
                    .reduce((early, late) -> late);
        }
        if (seen.isEmpty() || !clause.holds(seen.get(), channel)) {
            mismatches.add(new Mismatch(
                    field.name(), clause.wanted(channel), seen.map(field::show).orElse("absent")));
        }
    }

    private void judgeRepeat(List<TransportPacket> packets, long skippedPackets) {
        long skipped = skippedPackets * mtu;
        Frame frame = packets.get(0).frame();
        Optional<Reth> before = original.get(0).frame().reth();
        if (before.isPresent() && frame.reth().isPresent()) {
            require(
                    "reth.address",
                    before.get().virtualAddress() + skipped,
                    frame.reth().get().virtualAddress());
            require("reth.key", before.get().remoteKey(), frame.reth().get().remoteKey());
        }
        if (frame.opcode().startsMessage() != (skippedPackets == 0 || type == DataType.READ)) {
            mismatches.add(
                    new Mismatch("bth.opcode", "as before", frame.opcode().toString()));
        }
        require("length", length(original) - skipped, length(packets));
        if (mismatches.isEmpty() && type.isCut() && skipped >= 0) {
            byte[] all = joined(original);
            judgeBytes(
                    IntStream.range((int) skipped, all.length)
                            .map(i -> all[i] & 0xFF)
                            .toArray(),
                    joined(packets));
        }
    }

    private void judgeBytes(int[] wanted, byte[] seen) {
        IntStream.range(0, seen.length)
                .filter(i -> wanted[i] != Payload.ANY && wanted[i] != (seen[i] & 0xFF))
                .findFirst()
                .ifPresent(i -> mismatches.add(new Mismatch(
                        "data", "0x%02x at byte %s".formatted(wanted[i], i), "0x%02x".formatted(seen[i]))));
    }

    private void require(String field, long wanted, long seen) {
        if (wanted != seen) {
            mismatches.add(new Mismatch(field, Long.toString(wanted), Long.toString(seen)));
        }
    }

    /** Moves the connection on past a message that was as wanted. */
    void take(List<TransportPacket> packets) {
        channel.backlog = 0;
        if (type.isResponse()) {
            packets.forEach(channel::onResponseTaken);
            if (type == DataType.RESPONSE) {
                channel.reads.poll();
            }
            return;
        }
        long first = channel.psnOf(packets.get(0));
        long position = isAgain() ? (first - channel.psnOf(original.get(0))) * mtu : 0;
        int count = type == DataType.READ ? channel.packetsFor(length(packets)) : packets.size();
        DataChannel.Request request = new DataChannel.Request(first, count, length(packets), position, position > 0);
        if (type == DataType.READ) {
            channel.readToAnswer = request;
        }
        if (!isAgain()) {
            channel.taken.put(type, packets);
            channel.lastTaken = request;
            channel.nextPeer = request.last() + 1;
            channel.messagesTaken++;
        }
    }

    private long length(List<TransportPacket> packets) {
        return type == DataType.READ
                ? DataField.RETH_LENGTH.read(packets.get(0).frame()).orElseThrow()
                : joined(packets).length;
    }

    private static byte[] joined(List<TransportPacket> packets) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        packets.forEach(packet -> bytes.writeBytes(packet.frame().payload()));
        return bytes.toByteArray();
    }
}
