package io.rocecm.fsm;

import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many of our REQs and DREQs are on their way to each peer. A socket's default buffer holds only 166 CM messages,
 * and each one lost costs seconds, so a paced burst is over far sooner than an unpaced one. Each peer has a lane of its own,
 * and lanes take turns, so a silent peer holds up nobody else.
 */
final class Pacer {
    /** After this long a message is taken for lost, so that it does not block the rest. */
    static final long HOLD_NANOS = 100_000_000;

    private static final long MAX_PATIENCE_NANOS = 2_000_000_000;

    /** The answers of all peers meet in our own socket, so all lanes together send only two windows in a round. */
    private static final long ROUND_NANOS = 1_000_000;

    private static final int SMALLEST_ROUND = 128;

    /** One message's place. A queue drops it only when it comes to the front, so that leaving costs nothing. */
    static final class Turn {
        private final CmId id;
        private final Lane lane;
        private Place place = Place.NONE;
        private long sentAt;
        private int round;

        private Turn(CmId id, Lane lane) {
            this.id = id;
            this.lane = lane;
        }
    }

    private enum Place {
        WAITING,
        IN_FLIGHT,
        NONE
    }

    private static final class Lane {
        final InetAddress peer;
        final Queue<Turn> inFlight = new ArrayDeque<>(1);
        final Queue<Turn> waiting = new ArrayDeque<>(1);
        int flying;
        long overdueAt;
        long patienceNanos;

        // Its place in the schedule, while any wait.
        long dueAt;
        long serial;

        Lane(InetAddress peer) {
            this.peer = peer;
        }
    }

    private final Map<InetAddress, Lane> lanes = new HashMap<>();
    private final NavigableSet<Lane> schedule = new TreeSet<>(Pacer::soonerFirst);
    private final int window;
    private final long perRound;
    private long lastSerial;
    private int round;
    private long roundBegan;
    private int unansweredInRound;

    Pacer(int window) {
        this.window = window;
        perRound = Math.max(2L * window, SMALLEST_ROUND);
    }

    /** True if it may send now. Otherwise it is queued, and comes out of {@link #takeNext} in its turn. */
    boolean admit(CmId id, long now) {
        Lane lane = lanes.get(id.peerHost());
        if (unansweredInRound < perRound && (lane == null || (lane.waiting.isEmpty() && hasRoom(lane, now)))) {
            return true;
        }
        Turn turn = newTurn(id, Place.WAITING);
        turn.lane.waiting.add(turn);
        if (turn.lane.waiting.size() == 1) {
            review(turn.lane, now);
        }
        return false;
    }

    void sent(CmId id, long now) {
        Turn turn = newTurn(id, Place.IN_FLIGHT);
        turn.sentAt = now;
        turn.round = round;
        turn.lane.inFlight.add(turn);
        turn.lane.flying++;
        if (unansweredInRound++ == 0) {
            roundBegan = now;
        }
        review(turn.lane, now);
    }

    private Turn newTurn(CmId id, Place place) {
        Turn turn = new Turn(id, lanes.computeIfAbsent(id.peerHost(), Lane::new));
        turn.place = place;
        id.turn = turn;
        return turn;
    }

    /**
     * Call it before acting on a message from the peer. An overdue answer to a first try shows that the peer is slow and
     * still has later ones in its buffer. Sending more would swamp it, so for as long again none is taken for lost.
     */
    void heard(CmId id, long now) {
        Turn turn = id.turn;
        if (turn != null && turn.place == Place.NONE && id.retriesLeft == id.maxRetries) {
            turn.lane.overdueAt = now;
            turn.lane.patienceNanos = Math.min(now - turn.sentAt, MAX_PATIENCE_NANOS);
        }
    }

    /** It was answered, or has ended. */
    void remove(CmId id, long now) {
        Turn turn = id.turn;
        if (turn == null) {
            return;
        }
        if (turn.place != Place.WAITING && turn.round == round) {
            unansweredInRound--;
        }
        turn.lane.flying -= turn.place == Place.IN_FLIGHT ? 1 : 0;
        turn.place = Place.NONE;
        id.turn = null;
        review(turn.lane, now);
    }

    boolean isWaiting(CmId id) {
        return id.turn != null && id.turn.place == Place.WAITING;
    }

    /** Only this begins a new round, since the socket is read between one timer and the next. */
    @Nullable
    CmId takeNext(long now) {
        if (now - roundBegan >= ROUND_NANOS) {
            round++;
            unansweredInRound = 0;
        }
        if (schedule.isEmpty() || unansweredInRound >= perRound || schedule.first().dueAt - now > 0) {
            return null;
        }
        CmId next = schedule.first().waiting.element().id;
        remove(next, now);
        return next;
    }

    OptionalLong nextTurn() {
        if (schedule.isEmpty()) {
            return OptionalLong.empty();
        }
        long dueAt = schedule.first().dueAt;
        long nextRound = roundBegan + ROUND_NANOS;
        return OptionalLong.of(unansweredInRound >= perRound && nextRound - dueAt > 0 ? nextRound : dueAt);
    }

    /** After any change: puts the lane at the back of those that are due when it is, or drops it if it is empty. */
    private void review(Lane lane, long now) {
        schedule.remove(lane);
        boolean hasRoom = hasRoom(lane, now);
        while (!lane.waiting.isEmpty() && lane.waiting.element().place == Place.NONE) {
            lane.waiting.remove();
        }
        if (!lane.waiting.isEmpty()) {
            lane.dueAt = hasRoom ? now : now + holdLeft(lane, lane.inFlight.element(), now);
            lane.serial = ++lastSerial;
            schedule.add(lane);
        } else if (lane.flying == 0) {
            lanes.remove(lane.peer, lane);
        }
    }

    private boolean hasRoom(Lane lane, long now) {
        for (Turn oldest = lane.inFlight.peek(); oldest != null; oldest = lane.inFlight.peek()) {
            if (oldest.place == Place.IN_FLIGHT) {
                if (holdLeft(lane, oldest, now) > 0) {
                    break;
                }
                oldest.place = Place.NONE;
                lane.flying--;
            }
            lane.inFlight.remove();
        }
        return lane.flying < window;
    }

    private static long holdLeft(Lane lane, Turn turn, long now) {
        long patienceLeft = lane.patienceNanos == 0 ? 0 : lane.overdueAt + lane.patienceNanos - now;
        return Math.max(turn.sentAt + HOLD_NANOS - now, patienceLeft);
    }

    /** Clock readings may wrap, so only their difference counts. */
    private static int soonerFirst(Lane a, Lane b) {
        return a.dueAt == b.dueAt ? Long.compare(a.serial, b.serial) : Long.signum(a.dueAt - b.dueAt);
    }
}
