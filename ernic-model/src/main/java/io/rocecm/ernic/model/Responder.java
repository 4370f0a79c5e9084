package io.rocecm.ernic.model;

import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import io.rocecm.codec.internal.Psn;
import io.rocecm.ernic.MemoryRegion.Access;
import io.rocecm.ernic.map.FatalQueue;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.RegionTable;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.WorkRequest;
import java.util.ArrayDeque;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out the peer's requests, each once and in order. LSTRQREQ says which is due. */
final class Responder {
    private static final int SHORTEST_READ = 5;
    private static final int MOST_HELD = 256;
    /** No register tells how many READs a build has room for, so the model has room for the most that a CM can agree. */
    private static final int MOST_READS = 255;

    /** A request that makes the queue pair fatal. */
    @SuppressWarnings("serial")
    private static final class Refusal extends Exception {
        final int syndrome;
        final OptionalInt code;
        final String why;

        Refusal(int syndrome, OptionalInt code, String why) {
            super(why, null, false, false);
            this.syndrome = syndrome;
            this.code = code;
            this.why = why;
        }
    }

    private final ReliableConnection connection;
    private final Chip chip;
    private final Registers queuePair;
    /** The requests that wait until a READ has been answered. */
    private final Queue<Frame> held = new ArrayDeque<>();

    private @Nullable ReadResponse reading;
    /** After one NAK the packets that follow are dropped in silence, until the one that is due comes. */
    private boolean nakSent;

    private @Nullable Reth writeTarget;
    private int bytesSoFar;

    Responder(ReliableConnection connection) {
        this.connection = connection;
        chip = connection.chip;
        queuePair = connection.queuePair;
    }

    void received(Frame frame) {
        if (reading == null || reading.isReplacedBy(frame)) {
            reading = null;
            held.clear();
            take(frame);
        } else if (isOneReadTooMany(frame)) {
            refuse(frame.bth().psn(), invalid(FatalQueue.TOO_MANY_READS, "over " + MOST_READS + " READs are waiting"));
        } else if (held.size() < MOST_HELD) {
            held.add(frame);
        } else {
            connection.drop("behind-a-read");
        }
    }

    /** One READ is being answered, and repeats of those that wait do not count. */
    private boolean isOneReadTooMany(Frame frame) {
        return Stream.concat(held.stream(), Stream.of(frame))
                        .filter(request -> request.opcode().equals(Opcode.RC_READ_REQUEST))
                        .mapToInt(request -> request.bth().psn())
                        .distinct()
                        .count()
                >= MOST_READS;
    }

    private void take(Frame frame) {
        int last = queuePair.get(Field.LAST_PSN);
        int ahead = Psn.ahead(frame.bth().psn(), last + 1L);
        try {
            if (ahead == 0) {
                nakSent = false;
                execute(frame);
            } else if (ahead < 0) {
                repeat(frame, last);
            } else {
                connection.drop("psn-ahead");
                if (!nakSent) {
                    nak(last + 1, Aeth.NAK_SEQUENCE_ERROR);
                }
            }
        } catch (Refusal refusal) {
            refuse(frame.bth().psn(), refusal);
        }
    }

    private void refuse(int psn, Refusal refusal) {
        nak(psn, refusal.syndrome);
        connection.fail(refusal.code, refusal.why);
    }

    private void repeat(Frame frame, int last) {
        chip.count(Field.DUPLICATES_IN);
        if (frame.opcode().equals(Opcode.RC_READ_REQUEST)) {
            answerRead(frame);
        } else if (wantsAck(frame)) {
            acknowledge(last, Aeth.ACK);
        }
    }

    private void execute(Frame frame) throws Refusal {
        Opcode opcode = frame.opcode();
        Operation operation = Operation.of(opcode);
        check(frame, operation);
        int psn = frame.bth().psn();
        if (operation == null) {
            locateRead(frame);
            executed(
                    opcode,
                    psn + connection.packetsFor(frame.reth().orElseThrow().length()) - 1);
            answerRead(frame);
            return;
        }
        if (opcode.startsMessage()) {
            if (operation == Operation.SEND && !connection.rings.hasFreeSlot()) {
                connection.notReady();
                nak(psn, Aeth.RNR_NAK + queuePair.get(Field.RNR_TIMER));
                return;
            }
            bytesSoFar = 0;
            writeTarget = frame.reth().orElse(null);
        }
        if (writeTarget == null) {
            receive(frame);
        } else {
            write(frame, writeTarget);
        }
        bytesSoFar += frame.payloadLength();
        executed(opcode, psn);
        if (wantsAck(frame)) {
            acknowledge(psn, Aeth.ACK);
        }
    }

    private void check(Frame frame, @Nullable Operation operation) throws Refusal {
        Opcode opcode = frame.opcode();
        if (operation == null && !opcode.equals(Opcode.RC_READ_REQUEST)) {
            throw invalid(FatalQueue.UNSUPPORTED_OPCODE, "the model does not take " + opcode);
        }
        Opcode previous = Opcode.of(queuePair.get(Field.LAST_OPCODE));
        boolean follows = opcode.startsMessage()
                ? previous.endsMessage()
                : !previous.endsMessage() && Operation.of(previous) == operation;
        int length = frame.payloadLength();
        boolean fits = opcode.endsMessage() ? length <= connection.mtu() : length == connection.mtu();
        int code = (operation == Operation.WRITE ? FatalQueue.IN_A_WRITE : 0) + (fits ? 0 : FatalQueue.LENGTH);
        if (!follows) {
            throw invalid(code + FatalQueue.OPCODE_SEQUENCE, opcode + " came after " + previous);
        }
        if (!fits) {
            throw invalid(code, opcode + " has " + length + " bytes, but the MTU is " + connection.mtu());
        }
    }

    private void receive(Frame frame) throws Refusal {
        if (frame.payloadLength() == 0) {
            throw unsupported("a SEND has no payload");
        }
        if (bytesSoFar + frame.payloadLength() > connection.rings.slotBytes()) {
            throw unsupported("a SEND does not fit a receive slot of " + connection.rings.slotBytes() + " bytes");
        }
        if (!connection.rings.fill(bytesSoFar, frame.payload())) {
            throw noMemory("the receive ring");
        }
        if (frame.opcode().endsMessage()) {
            chip.count(Field.SENDS_IN);
            connection.receivedLengths.add(bytesSoFar + frame.payloadLength());
            connection.rings.publish();
        }
    }

    /** The key is checked for each packet, so that revoking it stops a WRITE that has begun. */
    private void write(Frame frame, Reth target) throws Refusal {
        int reached = bytesSoFar + frame.payloadLength();
        if (frame.opcode().endsMessage() ? reached != target.length() : reached >= target.length()) {
            throw wrongTotal(target);
        }
        long address = locate(target, Access.REMOTE_WRITE);
        requireWholeWords(
                target.length() % ReliableConnection.WORD_BYTES == 0, "a WRITE has " + target.length() + " bytes");
        chip.memory.write(address + bytesSoFar, frame.payload());
    }

    private Refusal wrongTotal(Reth target) {
        String why = "a WRITE's packets do not add up to its " + Integer.toUnsignedString(target.length()) + " bytes";
        try {
            entry(target.remoteKey(), Access.REMOTE_WRITE);
            return invalid(FatalQueue.RETH_LENGTH, why);
        } catch (Refusal denied) {
            return new Refusal(
                    denied.syndrome, OptionalInt.of(FatalQueue.ACCESS_AND_RETH_LENGTH), denied.why + ", and " + why);
        }
    }

    private long locateRead(Frame frame) throws Refusal {
        Reth source = frame.reth().orElseThrow();
        long address = locate(source, Access.REMOTE_READ);
        if (!chip.habits.anyLength() && source.length() < SHORTEST_READ) {
            throw unsupported("a READ asks for " + source.length() + " bytes, but a " + queuePair.generation()
                    + " serves no fewer than " + SHORTEST_READ);
        }
        return address;
    }

    private void answerRead(Frame request) {
        reading = new ReadResponse(connection, request);
        sendBurst(reading);
    }

    /** The key is checked for each burst, so that revoking it stops a READ that has begun. */
    private void sendBurst(ReadResponse response) {
        try {
            if (response.sendBurst(locateRead(response.request), aeth(Aeth.ACK))) {
                reading = null;
            } else {
                connection.after(ReadResponse.PAUSE_NANOS, () -> resume(response));
            }
        } catch (Refusal refusal) {
            refuse(response.nextPsn(), refusal);
        }
    }

    private void resume(ReadResponse response) {
        if (response.equals(reading)) {
            sendBurst(response);
        }
        while (reading == null && !held.isEmpty() && !queuePair.isSet(Field.FATAL)) {
            take(held.remove());
        }
    }

    /** The bus address of the bytes that a request names. One without bytes needs no key. */
    private long locate(Reth request, Access wanted) throws Refusal {
        int length = request.length();
        if (length < 0 || length > WorkRequest.LONGEST) {
            throw invalid(
                    FatalQueue.RETH_LENGTH,
                    "a request has " + Integer.toUnsignedString(length) + " bytes, which is over 8 MiB");
        }
        if (length == 0) {
            return 0;
        }
        Registers entry = entry(request.remoteKey(), wanted);
        long offset = request.virtualAddress() - entry.readAddress(Register.MR_VIRTUAL);
        if (offset < 0 || offset > RegionTable.length(entry) - length) {
            boolean startsInside = offset >= 0 && offset < RegionTable.length(entry);
            throw new Refusal(
                    Aeth.NAK_ACCESS_ERROR,
                    OptionalInt.of(startsInside ? FatalQueue.RETH_LENGTH : FatalQueue.ACCESS),
                    "the R_Key 0x%x does not cover %s bytes at 0x%x"
                            .formatted(request.remoteKey(), length, request.virtualAddress()));
        }
        requireWholeWords(
                request.virtualAddress() % ReliableConnection.WORD_BYTES == 0,
                "a request starts at 0x" + Long.toHexString(request.virtualAddress()));
        long address = entry.readAddress(Register.MR_BUS) + offset;
        if (!chip.reaches(address, length, "memory region " + entry.index())) {
            throw noMemory("a memory region");
        }
        return address;
    }

    private Registers entry(int key, Access wanted) throws Refusal {
        Registers entry = chip.registers.at(RegionTable.index(key));
        if (entry.index() >= entry.regions() || RegionTable.remoteKey(entry) != key) {
            throw denied(key, "is not in the table");
        }
        if (entry.get(Field.REGION_DOMAIN) != queuePair.get(Field.DOMAIN)) {
            throw denied(key, "is of another protection domain");
        }
        int access = entry.get(Field.REGION_ACCESS);
        if (access != RegionTable.code(wanted) && access != RegionTable.code(Access.REMOTE_READ_WRITE)) {
            throw denied(key, "does not allow " + wanted);
        }
        return entry;
    }

    private void requireWholeWords(boolean whole, String otherwise) throws Refusal {
        if (!whole && !chip.habits.anyLength()) {
            throw unsupported(otherwise + ", but a " + queuePair.generation() + " takes only multiples of 64");
        }
    }

    private void executed(Opcode opcode, int lastPsn) {
        queuePair
                .with(Field.LAST_PSN, Psn.wrap(lastPsn))
                .and(Field.LAST_OPCODE, opcode.code())
                .write();
        if (opcode.endsMessage()) {
            queuePair.with(Field.MSN, Psn.wrap(queuePair.get(Field.MSN) + 1L)).write();
        }
    }

    /** Hardware also acknowledges after a while without being asked. The model does so at the end of each message. */
    private static boolean wantsAck(Frame frame) {
        return frame.bth().ackRequest() || frame.opcode().endsMessage();
    }

    private void nak(int psn, int syndrome) {
        nakSent = true;
        acknowledge(psn, syndrome);
    }

    private void acknowledge(int psn, int syndrome) {
        chip.count(Field.ACKS_OUT);
        connection.send(connection.packet(Opcode.RC_ACKNOWLEDGE, psn, false).aeth(aeth(syndrome)));
    }

    private Aeth aeth(int syndrome) {
        return Aeth.builder().syndrome(syndrome).msn(queuePair.get(Field.MSN)).build();
    }

    private static Refusal invalid(int code, String why) {
        return new Refusal(Aeth.NAK_INVALID_REQUEST, OptionalInt.of(code), why);
    }

    /** What hardware does with a request that it does not support is not known. */
    private static Refusal unsupported(String why) {
        return new Refusal(Aeth.NAK_INVALID_REQUEST, OptionalInt.empty(), why);
    }

    private static Refusal denied(int key, String why) {
        return new Refusal(
                Aeth.NAK_ACCESS_ERROR, OptionalInt.of(FatalQueue.ACCESS), "the R_Key 0x%x %s".formatted(key, why));
    }

    private static Refusal noMemory(String what) {
        return new Refusal(Aeth.NAK_OPERATIONAL_ERROR, OptionalInt.empty(), what + " has no memory behind it");
    }
}
