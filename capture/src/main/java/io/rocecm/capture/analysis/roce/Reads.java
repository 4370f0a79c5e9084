package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Keeps the latest READs and atomics of a {@link Flow}, and checks their depth and their responses. */
final class Reads {
    /** More than the largest depth that can be agreed. */
    private static final int MAX_KEPT = 260;

    private static final int ANSWERED_KEPT = 4;

    /** One request, which takes the PSNs from {@code first} up to but without {@code end}. */
    static final class Read {
        final long frame;
        final long first;
        final long end;
        final long address;
        final long length;
        boolean repeated;

        Read(long frame, long first, long end, long address, long length) {
            this.frame = frame;
            this.first = first;
            this.end = end;
            this.address = address;
            this.length = length;
        }

        /** A sentence, if another MTU would make the next request come at {@code position}, or else nothing. */
        String otherMtuEndingAt(long position) {
            return Arrays.stream(Mtu.values())
                    .filter(mtu -> position != end && first + (length + mtu.bytes() - 1) / mtu.bytes() == position)
                    .findFirst()
                    .map(mtu -> " Its count would be right for an MTU of " + mtu.bytes() + ".")
                    .orElse("");
        }

        /** {@code The READ of 3072 bytes in frame 6 takes 3 PSNs}. */
        @Override
        public String toString() {
            return "The READ of " + length + " bytes in frame " + frame + " takes "
                    + ValueText.count(end - first, "PSN");
        }
    }

    private final Flow flow;
    private final ArrayDeque<Read> outstanding = new ArrayDeque<>(0);
    private final ArrayDeque<Read> answered = new ArrayDeque<>(0);
    /** A request beyond the agreed depth, unless the capture only missed the answer to the oldest. */
    private @Nullable Doubt excess;

    Reads(Flow flow) {
        this.flow = flow;
    }

    int agreedDepth() {
        return flow.requester == null ? Offer.UNKNOWN : flow.requester.maxReadsOut();
    }

    void onNewRequest(Packet request, long position, long end) {
        switch (request.opcode().operation()) {
            case READ_REQUEST -> add(request, position, end, request.get(Layer.RETH, Reth.LENGTH));
            case COMPARE_SWAP, FETCH_ADD, FLUSH, ATOMIC_WRITE -> add(request, position, end, 0);
            default -> {}
        }
    }

    private void add(Packet request, long position, long end, long length) {
        if (outstanding.size() == MAX_KEPT) {
            outstanding.removeFirst();
        }
        outstanding.addLast(
                new Read(flow.ledger.frame(), position, end, request.get(Layer.RETH, Reth.VIRTUAL_ADDRESS), length));
        if (agreedDepth() != Offer.UNKNOWN && outstanding.size() > agreedDepth() && excess == null) {
            excess = flow.doubt(position, outstanding.getFirst().first);
        }
    }

    /** A repeated READ may ask for only a part. */
    boolean asksAgainFor(Read read, Packet request, long position, long end) {
        if (request.opcode().operation() != Opcode.Operation.READ_REQUEST) {
            return read.length == 0;
        }
        long address = read.address + (position - read.first) * flow.sizes.mtu;
        return !request.has(Layer.RETH) || end == read.end || request.get(Layer.RETH, Reth.VIRTUAL_ADDRESS) == address;
    }

    /** The flow repeats a request, which may be one of these. */
    void onRepeat(@Nullable Read read) {
        excess = null;
        if (read != null) {
            read.repeated = true;
        }
    }

    void onFatalNak(long position) {
        if (excess != null && position == excess.position) {
            flow.findings.tooManyReads(excess.frame, true);
        }
    }

    void checkResponse(Packet response, long position) {
        Read read = covering(position);
        if (read == null) {
            return;
        }
        if (excess != null && position == excess.due) {
            flow.findings.tooManyReads(excess.frame, false);
            excess = null;
        }
        Opcode opcode = response.opcode();
        boolean endsRight = opcode.endsMessage() == (position == read.end - 1);
        // A repeat that the capture missed may have asked for only the tail, whose response starts in the middle.
        boolean startsRight = opcode.startsMessage() || position != read.first;
        if (read.repeated) {
            return;
        }
        if (!startsRight || !endsRight) {
            long due = opcode.endsMessage() ? read.end - 1 : Math.max(flow.answers.upTo, read.first);
            flow.breakOff(() -> flow.findings.misplacedResponse(opcode, response.psn(), flow.psnAt(due), read));
            return;
        }
        long length = (position - read.first) * flow.sizes.mtu + response.payloadLength();
        if (opcode.endsMessage() && read.length > 0 && length != read.length) {
            flow.findings.badSequence(
                    false, "ends a READ response after " + length + " bytes, where the RETH asked for " + read.length);
        }
    }

    /** How many are outstanding up to the one at the position, or 0 if there is none there. */
    int outstandingUpTo(long position) {
        return covering(position) == null
                ? 0
                : (int) outstanding.stream()
                        .filter(read -> read.first <= position)
                        .count();
    }

    /** Everything before the position has been answered. */
    void answeredUpTo(long position) {
        if (excess != null && position > excess.due) {
            excess = null;
        }
        while (!outstanding.isEmpty() && outstanding.getFirst().end <= position) {
            if (answered.size() == ANSWERED_KEPT) {
                answered.removeFirst();
            }
            answered.addLast(outstanding.removeFirst());
        }
    }

    @Nullable
    Read covering(long position) {
        boolean past = outstanding.isEmpty() || position < outstanding.getFirst().first;
        for (Read read : past ? answered : outstanding) {
            if (position < read.end) {
                return position >= read.first ? read : null;
            }
        }
        return null;
    }
}
