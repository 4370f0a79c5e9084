package io.rocecm.testkit.conform;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;

/**
 * What the responder of one connection may answer in a generated test. It knows the PSN that is due and what the region
 * holds. The ACKs that a peer may add are left to the runner, which passes over them.
 */
final class RcModel {
    private static final String FATAL = "syndrome=0x61..0x63";

    /** What befalls one packet of a request. */
    private enum Mishap {
        NONE,
        /** The whole request comes again after its answer, as when that answer is lost. */
        REPLAYED,
        /** A later request comes first. */
        OVERTAKEN,
        DUPLICATED,
        LOST,
        /** It changes places with the next. */
        DELAYED,
        /** A damaged request comes first. */
        DAMAGED,
        /** No mishap, but the request asks for no ACK. */
        UNASKED
    }

    /** A SEND or a WRITE of ours. */
    private record Request(DataType type, int psn, int packets, String fields) {}

    private final Script script;
    private final int mtu;
    /** For each byte of the region, the pattern that was last written there. */
    private final int[] memory;

    private final List<Request> done = new ArrayList<>();
    private int due;
    private boolean gapNamed;
    private boolean unconfirmed;

    RcModel(Script script) {
        this.script = script;
        mtu = script.mtu;
        memory = new int[DataPeer.REGION_PACKETS * mtu];
        Arrays.fill(memory, Payload.ANY);
    }

    void play(Move move) {
        int length = List.of(64, mtu, 2 * mtu, 3 * mtu, mtu + 1, mtu - 1, 1, 0).get(move.size());
        int offset = List.of(0, 0, 64, mtu / 2).get(move.place() % 4);
        Mishap mishap = List.of(Mishap.values()).get(move.mishap());
        int pattern = done.size() + 1;
        if (mishap == Mishap.DAMAGED) {
            damage();
        }
        switch (move.kind()) {
            case WRITE -> {
                script.need("region");
                deliver(DataType.WRITE, length, "offset=" + offset + " fill=" + pattern, mishap, move.part());
                Arrays.fill(memory, offset, offset + length, pattern);
            }
            case SEND -> {
                script.need("echo");
                // A SEND of no bytes is only advised.
                deliver(DataType.SEND, Math.max(length, 1), "fill=" + pattern, mishap, move.part());
                echo(Math.max(length, 1), pattern, move.place());
            }
            case READ -> read(offset, length, mishap, move.part());
            case STRAGGLER -> {
                if (!done.isEmpty()) {
                    Request old = done.get(move.part() % done.size());
                    arrive(old, 0, old.packets - 1);
                }
            }
            default -> refuse(move);
        }
    }

    /** Asks about a last request that asked for no ACK, so that a connection that goes on has a known PSN. */
    void finish() {
        if (unconfirmed) {
            deliver(DataType.WRITE, 0, "", Mishap.NONE, 0);
        }
    }

    private void deliver(DataType type, int length, String fields, Mishap mishap, int choice) {
        Request request = new Request(type, due, packets(length), "length=" + length + " " + fields);
        int last = request.packets - 1;
        int part = choice % request.packets;
        done.add(request);
        switch (mishap) {
            case OVERTAKEN -> overtake(request.packets);
            case DUPLICATED -> {
                arrive(request, 0, part);
                arrive(request, part, part);
            }
            case LOST -> {
                arrive(request, 0, part - 1);
                arrive(request, part + 1, last);
            }
            case DELAYED -> {
                arrive(request, 0, part - 1);
                arrive(request, part + 1, Math.min(part + 1, last));
                arrive(request, part, part);
                arrive(request, part + 2, last);
            }
            case UNASKED -> {
                send(request, 0, last, " bth.ackRequest=false");
                advance(request.packets);
                unconfirmed = true;
            }
            default -> {}
        }
        arrive(request, due - request.psn, last);
        if (mishap == Mishap.REPLAYED) {
            arrive(request, 0, last);
        }
    }

    /** The responder's rule for a run of packets that are all due, all duplicates or all ahead. Only the last of a request asks. */
    private void arrive(Request request, int first, int last) {
        if (first > last) {
            return;
        }
        send(request, first, last, "");
        int psn = request.psn + first;
        int end = request.psn + last;
        boolean asks = last == request.packets - 1;
        if (psn > due) {
            onGap();
        } else if (psn == due) {
            advance(last - first + 1);
            if (asks) {
                script.expect(Rule.ACKNOWLEDGE, "ACK", "psn=" + end);
            }
        } else if (asks) {
            String range = end == due - 1 ? "" + end : end + ".." + (due - 1);
            script.expect(Rule.DUPLICATE, "ACK", "psn=" + range);
        }
    }

    private void send(Request request, int first, int last, String more) {
        String part = last - first + 1 == request.packets ? "" : " part=" + first + (last > first ? ".." + last : "");
        script.send(request.type.name(), "psn=" + request.psn + " " + request.fields + part + more);
    }

    private void advance(int packets) {
        due += packets;
        gapNamed = false;
        unconfirmed = false;
    }

    /** The READ shows at once whether the WRITE was taken, so that no later rule is blamed for it. */
    private void damage() {
        script.send("WRITE", "psn=" + due + " length=0 icrc=bad");
        script.send("READ", "psn=" + due + " length=0");
        script.expect(Rule.ICRC, "RESPONSE", "");
        advance(1);
    }

    private void overtake(int packets) {
        script.send("WRITE", "psn=" + (due + packets) + " length=0");
        onGap();
    }

    private void onGap() {
        if (!gapNamed) {
            script.expect(Rule.GAP, "NAK", "psn=" + due + " syndrome=0x60");
        }
        gapNamed = true;
    }

    private void read(int offset, int length, Mishap mishap, int choice) {
        String fields = "psn=" + due + " length=" + length + " offset=" + offset;
        int packets = packets(length);
        script.need("region");
        if (mishap == Mishap.OVERTAKEN) {
            overtake(packets);
        }
        script.send("READ", fields);
        script.expect(Rule.READ, "RESPONSE", contents(offset, offset + length));
        advance(packets);
        // Linux does not answer a READ of no bytes again.
        if (length > 0
                && EnumSet.of(Mishap.REPLAYED, Mishap.DUPLICATED, Mishap.LOST).contains(mishap)) {
            int part = mishap == Mishap.LOST ? choice % packets : 0;
            script.send("READ again", part == 0 ? "" : "part=" + part + ".." + (packets - 1));
            script.expect(Rule.READ_AGAIN, "RESPONSE", contents(offset + part * mtu, offset + length));
        }
    }

    private String contents(int from, int to) {
        List<String> runs = new ArrayList<>();
        int start = from;
        for (int at = from + 1; at <= to; at++) {
            if (at == to || memory[at] != memory[start]) {
                runs.add((memory[start] == Payload.ANY ? "any" : memory[start]) + (at == to ? "" : ":" + (at - start)));
                start = at;
            }
        }
        return runs.isEmpty() || runs.equals(List.of("any")) ? "" : "fill=" + String.join(",", runs);
    }

    /** Now the peer is the requester, and its SEND may be lost or our ACK duplicated. */
    private void echo(int length, int pattern, int mishap) {
        script.expect(Rule.ECHO, "SEND", "length=" + length + " fill=" + pattern);
        if (mishap == 1) {
            script.send("NAK", "");
            script.expect(Rule.RESEND, "SEND again", "");
        }
        script.send("ACK", mishap == 2 ? "times 2" : "");
    }

    private void refuse(Move move) {
        String type = move.part() % 2 == 0 ? "WRITE" : "READ";
        Rule rule = List.of(Rule.KEY, Rule.RANGE, Rule.ORDER, Rule.CUT, Rule.LENGTH)
                .get((move.mishap() * Move.CHOICES + move.place()) % 5);
        String fields = switch (rule) {
            case KEY -> "reth.key=$key+1";
            case RANGE -> "offset=$size-64 length=128";
            case ORDER -> "bth.opcode=" + (move.part() % 2 == 0 ? "WRITE_MIDDLE" : "WRITE_LAST") + " length=" + mtu;
            case CUT -> "bth.opcode=WRITE_FIRST reth.length=" + 2 * mtu;
            default -> "length=128 reth.length=" + (move.part() % 2 == 0 ? 64 : 192);
        };
        script.need("region");
        script.need("fresh");
        unconfirmed = false;
        script.send(rule == Rule.KEY || rule == Rule.RANGE ? type : "WRITE", "psn=" + due + " " + fields);
        script.expect(rule, "NAK", FATAL);
    }

    private int packets(int length) {
        return Math.max(1, (length + mtu - 1) / mtu);
    }
}
