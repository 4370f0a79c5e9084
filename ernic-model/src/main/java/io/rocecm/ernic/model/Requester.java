package io.rocecm.ernic.model;

import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import io.rocecm.codec.internal.Psn;
import io.rocecm.ernic.map.FatalQueue;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.WorkRequest;
import java.util.ArrayDeque;
import java.util.OptionalInt;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Turns work requests into packets, and goes back to the oldest one without an answer when something is lost. Its PSNs
 * count on past 24 bits, and wrap only on the wire.
 */
final class Requester {
    private static final int MOST_REQUESTS = 16;
    /** The model's own choice, so that a burst fits a socket's buffer. */
    private static final int MOST_PACKETS = 32;

    private static final int PACKETS_PER_ACK = MOST_PACKETS / 2;
    private static final int FOR_EVER = 7;
    private static final long TIMEOUT_UNIT_NANOS = 4096;
    private static final int LONGEST_TIMEOUT = 31;

    /** A request, where its payload is, and the PSNs that it takes. */
    private record Work(WorkRequest request, long data, long first, int packets) {
        long end() {
            return first + packets;
        }

        boolean isRead() {
            return request.opcode() == WorkRequest.READ;
        }
    }

    private final ReliableConnection connection;
    private final Chip chip;
    private final Registers queuePair;
    private final Queue<Work> outstanding = new ArrayDeque<>();

    // In this order: the oldest PSN without an answer, the next to send, the first never sent, the first not assigned.
    private long oldest;
    private long next;
    private long fresh;
    private long end;

    private int retries;
    private int rnrRetries;
    /** One loss draws many signs of it, and only the first counts. */
    private boolean wentBack;

    /** For the message of a failure: why the oldest PSN's answer was not taken. */
    private String misfit = "";

    private boolean peerNotReady;
    private @Nullable Runnable cancelTimer;

    Requester(ReliableConnection connection) {
        this.connection = connection;
        chip = connection.chip;
        queuePair = connection.queuePair;
    }

    /** Sends whatever may be sent now. */
    void proceed() {
        while (outstanding.size() < MOST_REQUESTS && connection.rings.canFetch()) {
            fetch();
        }
        if (peerNotReady) {
            return;
        }
        for (Work work : outstanding) {
            while (next < work.end() && next - oldest < MOST_PACKETS) {
                transmit(work);
            }
        }
        int exponent = Math.min(queuePair.get(Field.ACK_TIMEOUT), LONGEST_TIMEOUT);
        if (cancelTimer == null && !outstanding.isEmpty() && exponent != 0) {
            cancelTimer = connection.after(TIMEOUT_UNIT_NANOS << exponent, () -> retry("no answer came"));
        }
    }

    /** That a fatal queue pair completes all that is posted, each with an error, is inferred from its recovery steps. */
    void flush() {
        while (!outstanding.isEmpty()) {
            connection.rings.complete(outstanding.remove().request, true);
        }
        while (connection.rings.canFetch()) {
            connection.rings.complete(connection.rings.request(connection.rings.fetch()), true);
        }
    }

    void stopTimer() {
        if (cancelTimer != null) {
            cancelTimer.run();
            cancelTimer = null;
        }
    }

    private void fetch() {
        if (outstanding.isEmpty()) {
            end = queuePair.get(Field.SEND_PSN);
            oldest = end;
            next = end;
            fresh = end;
        }
        long entry = connection.rings.fetch();
        WorkRequest request = connection.rings.request(entry);
        long data = request.isInline() ? entry + WorkRequest.INLINE_OFFSET : request.localAddress();
        Work work = new Work(request, data, end, connection.packetsFor(request.length()));
        outstanding.add(work);
        String fault = faultOf(work);
        if (fault != null) {
            connection.fail(OptionalInt.of(FatalQueue.WORK_REQUEST), "a work request " + fault);
            return;
        }
        end = work.end();
        queuePair.with(Field.SEND_PSN, Psn.wrap(end)).write();
        chip.count(request.opcode() == WorkRequest.SEND ? Field.SENDS_OUT : Field.READS_AND_WRITES_OUT);
    }

    private @Nullable String faultOf(Work work) {
        int opcode = work.request.opcode();
        int length = work.request.length();
        if (opcode != WorkRequest.SEND && opcode != WorkRequest.WRITE && opcode != WorkRequest.READ) {
            chip.raise(Field.BAD_WQE_INTERRUPT);
            return "has the opcode " + opcode + ", which is not SEND, WRITE or READ";
        }
        if (length < (opcode == WorkRequest.SEND ? 1 : 0) || length > WorkRequest.LONGEST) {
            return "has the length " + Integer.toUnsignedString(length);
        }
        if (work.isRead() && !chip.habits.anyLength() && length % ReliableConnection.WORD_BYTES != 0) {
            return "reads " + length + " bytes, but a " + queuePair.generation() + " takes only multiples of 64";
        }
        return chip.reaches(work.data, length, "a work request's buffer") ? null : "has no memory behind its buffer";
    }

    private void transmit(Work work) {
        WorkRequest request = work.request;
        int index = (int) (next - work.first);
        int offset = index * connection.mtu();
        Reth rest = Reth.builder()
                .virtualAddress(request.remoteAddress() + offset)
                .remoteKey(request.remoteKey())
                .length(request.length() - offset)
                .build();
        FrameBuilder packet;
        if (work.isRead()) {
            packet = connection.packet(Opcode.RC_READ_REQUEST, next, true).reth(rest);
            next = work.end();
        } else {
            Operation operation = request.opcode() == WorkRequest.SEND ? Operation.SEND : Operation.WRITE;
            Opcode opcode = operation.opcode(index, work.packets);
            packet = connection
                    .packet(opcode, next, opcode.endsMessage() || (index + 1) % PACKETS_PER_ACK == 0)
                    .payload(chip.memory.read(work.data + offset, Math.min(connection.mtu(), rest.length())));
            if (operation == Operation.WRITE && index == 0) {
                packet.reth(rest);
            }
            next++;
        }
        fresh = Math.max(fresh, next);
        connection.send(packet);
    }

    void received(Frame frame) {
        boolean data = Operation.of(frame.opcode()) == Operation.READ_RESPONSE;
        chip.count(data ? Field.READ_RESPONSES_IN : Field.ACKS_IN);
        long psn = oldest + Psn.ahead(frame.bth().psn(), oldest);
        if (outstanding.isEmpty() || psn < oldest) {
            chip.count(Field.DUPLICATES_IN);
        } else if (psn >= fresh) {
            connection.drop("answer-to-nothing");
        } else if (data) {
            readResponse(psn, frame);
        } else if (!frame.opcode().equals(Opcode.RC_ACKNOWLEDGE)) {
            connection.fail(OptionalInt.of(FatalQueue.ACK_OPCODE), "the peer answered with " + frame.opcode());
        } else {
            acknowledgement(psn, frame.aeth().orElseThrow());
        }
        if (!queuePair.isSet(Field.FATAL)) {
            proceed();
        }
    }

    private void acknowledgement(long psn, Aeth aeth) {
        if (aeth.kind() == Aeth.Kind.RESERVED) {
            connection.drop("reserved-syndrome");
            return;
        }
        boolean ack = aeth.kind() == Aeth.Kind.ACK;
        boolean whole = acknowledgeBefore(ack ? psn + 1 : psn);
        if (!ack) {
            queuePair.change(Field.NAK_SYNDROME, aeth.syndrome()).write();
        }
        if (aeth.kind() == Aeth.Kind.RNR_NAK) {
            waitForPeer(aeth.detail());
        } else if (!ack && aeth.syndrome() != Aeth.NAK_SEQUENCE_ERROR) {
            int code = aeth.syndrome() > Aeth.NAK_OPERATIONAL_ERROR ? FatalQueue.AETH_SYNDROME : FatalQueue.FATAL_NAK;
            connection.fail(OptionalInt.of(code), "the peer sent the NAK 0x%02x".formatted(aeth.syndrome()));
        } else if (!ack || !whole) {
            lossSeen();
        }
    }

    private void readResponse(long psn, Frame frame) {
        if (!acknowledgeBefore(psn)) {
            lossSeen();
            return;
        }
        Work work = outstanding.element();
        int offset = (int) (psn - work.first) * connection.mtu();
        int due = Math.min(connection.mtu(), work.request.length() - offset);
        if (!work.isRead()) {
            connection.fail(OptionalInt.of(FatalQueue.BAD_RESPONSE), "a READ response came for another request");
        } else if (work.packets == 1 && frame.opcode().equals(Opcode.RC_READ_RESPONSE_LAST)) {
            connection.fail(OptionalInt.of(FatalQueue.LAST_FOR_ONLY), "a READ of one packet was answered with a Last");
        } else if (frame.payloadLength() != due) {
            wrongLength(frame, due);
        } else {
            chip.memory.write(work.data + offset, frame.payload());
            advanceTo(psn + 1);
        }
    }

    /** The guide has a fatal code for each kind of response but the First, which so is only dropped. */
    private void wrongLength(Frame response, int due) {
        String why = "a READ response had " + response.payloadLength() + " bytes, where " + due + " were due";
        Opcode opcode = response.opcode();
        if (opcode.endsMessage()) {
            int code = opcode.startsMessage() ? FatalQueue.ONLY_RESPONSE_LENGTH : FatalQueue.BAD_LAST_RESPONSE;
            connection.fail(OptionalInt.of(code), why);
        } else if (opcode.startsMessage()) {
            connection.drop("response-length");
            misfit = "; " + why;
        } else {
            connection.fail(OptionalInt.of(FatalQueue.MIDDLE_RESPONSE_LENGTH), why);
        }
    }

    /** Returns false if a READ is in the way, since only its responses answer that. */
    private boolean acknowledgeBefore(long psn) {
        while (oldest < psn) {
            Work work = outstanding.element();
            if (work.isRead()) {
                return false;
            }
            advanceTo(Math.min(psn, work.end()));
        }
        return true;
    }

    private void advanceTo(long psn) {
        oldest = psn;
        next = Math.max(next, psn);
        retries = 0;
        rnrRetries = 0;
        ReliableConnection.loadRnrCount(queuePair);
        misfit = "";
        wentBack = false;
        peerNotReady = false;
        stopTimer();
        queuePair.with(Field.RESPONSE_PSN, Psn.wrap(psn)).write();
        if (psn == outstanding.element().end()) {
            connection.rings.complete(outstanding.remove().request, false);
        }
    }

    private void lossSeen() {
        if (!wentBack && !peerNotReady) {
            retry("the peer kept missing a packet");
        }
    }

    private void retry(String cause) {
        if (retries == queuePair.get(Field.RETRIES)) {
            connection.retriesSpent(
                    OptionalInt.empty(),
                    "%s: PSN %s was sent %s times%s".formatted(cause, Psn.wrap(oldest), retries + 1, misfit));
            return;
        }
        retries++;
        queuePair.change(Field.RETRIED, 1).and(Field.CURRENT_RETRIES, retries).write();
        wentBack = true;
        resend();
    }

    private void waitForPeer(int timerCode) {
        if (peerNotReady) {
            return;
        }
        rnrRetries++;
        if (queuePair.get(Field.RNR_RETRIES) != FOR_EVER && !connection.takeRnrRetry()) {
            connection.retriesSpent(
                    OptionalInt.of(FatalQueue.RNR_RETRIES_SPENT),
                    "the peer had no receive buffer, " + rnrRetries + " times");
            return;
        }
        stopTimer();
        retries = 0;
        wentBack = false;
        peerNotReady = true;
        cancelTimer = connection.after(Aeth.rnrDelayNanos(timerCode), this::resend);
    }

    private void resend() {
        stopTimer();
        peerNotReady = false;
        next = oldest;
        proceed();
    }
}
