package io.rocecm.capture.analysis;

import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A correct requester and responder on a link that loses packets, recorded by a tap in the middle. */
final class LossyTransfer {
    private static final int START = 0xFFFFF0;
    private static final int MESSAGES = 15;
    private static final int WINDOW = 2;

    /** A SEND or READ of whole packets, by its positions. */
    private record Work(boolean read, int first, int end) {}

    private final Scene scene = new Scene();
    private final Random random;
    private final double loss;
    private final double missed;
    private final List<Work> works = new ArrayList<>();
    private int expected;
    private int completed;
    private boolean nakSent;

    LossyTransfer(Random random, double loss, double missed) {
        this.random = random;
        this.loss = loss;
        this.missed = missed;
    }

    Scene run() {
        scene.client(Scene.req(1).build())
                .server(Scene.rep(1).startingPsn(START).build())
                .client(Scene.rtu(1));
        int end = 0;
        for (int i = 0; i < MESSAGES; i++) {
            works.add(new Work(random.nextBoolean(), end, end + 1 + random.nextInt(4)));
            end = works.get(i).end();
        }
        while (completed < end) {
            int from = completed;
            works.stream()
                    .filter(work -> work.end() > from)
                    .limit(WINDOW)
                    .forEach(work -> transmit(work, Math.max(from, work.first())));
        }
        return scene.disconnect(1);
    }

    private void transmit(Work work, int from) {
        if (work.read()) {
            Reth reth = Reth.builder()
                    .virtualAddress(1024L * (from - work.first()))
                    .length(1024 * (work.end() - from))
                    .build();
            if (arrives(Scene.data(true, Opcode.RC_READ_REQUEST, START + from, 0)
                            .reth(reth))
                    && isInOrder(from, work.end())) {
                IntStream.range(from, work.end()).forEach(at -> respond(at, at == from, at == work.end() - 1));
            }
            return;
        }
        for (int at = from; at < work.end(); at++) {
            boolean last = at == work.end() - 1;
            Opcode opcode = at == work.first()
                    ? (last ? Opcode.RC_SEND_ONLY : Opcode.RC_SEND_FIRST)
                    : last ? Opcode.RC_SEND_LAST : Opcode.RC_SEND_MIDDLE;
            if (arrives(Scene.data(true, opcode, START + at, 1024))
                    && isInOrder(at, at + 1)
                    && last
                    && acknowledge(Aeth.ACK, expected - 1)) {
                completeSends(expected);
            }
        }
    }

    private boolean isInOrder(int from, int end) {
        if (from > expected) {
            if (!nakSent && acknowledge(Aeth.NAK_SEQUENCE_ERROR, expected)) {
                completeSends(expected);
            }
            nakSent = true;
            return false;
        }
        nakSent &= end <= expected;
        expected = Math.max(expected, end);
        return true;
    }

    private boolean acknowledge(int syndrome, int at) {
        return arrives(Scene.data(false, Opcode.RC_ACKNOWLEDGE, START + at, 0).aeth(Scene.aeth(syndrome, 1)));
    }

    private void respond(int at, boolean first, boolean last) {
        Opcode opcode = first
                ? (last ? Opcode.RC_READ_RESPONSE_ONLY : Opcode.RC_READ_RESPONSE_FIRST)
                : last ? Opcode.RC_READ_RESPONSE_LAST : Opcode.RC_READ_RESPONSE_MIDDLE;
        FrameBuilder frame = Scene.data(false, opcode, START + at, 1024);
        if (arrives(first || last ? frame.aeth(Scene.aeth(Aeth.ACK, 1)) : frame)) {
            completeSends(at);
            completed += completed == at ? 1 : 0;
        }
    }

    /** An acknowledgement does not complete a READ whose response was lost. */
    private void completeSends(int upTo) {
        while (completed < upTo
                && works.stream()
                        .noneMatch(work -> work.read() && work.first() <= completed && completed < work.end())) {
            completed++;
        }
    }

    private boolean arrives(FrameBuilder frame) {
        if (random.nextDouble() < loss) {
            return false;
        }
        if (random.nextDouble() >= missed) {
            scene.add(frame);
        }
        return random.nextDouble() >= loss;
    }
}
