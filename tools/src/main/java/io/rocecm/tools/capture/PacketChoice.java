package io.rocecm.tools.capture;

import io.rocecm.capture.decode.DecodedFrame;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Picks the packets that {@code diff} compares, in one pass over a capture. A packet is wanted by its frame number, by its
 * name, or by the empty string, which leaves the choice open.
 */
final class PacketChoice {
    private final String capture;
    private final List<String> wanted;
    /** The wanted frame numbers, and the first two packets of each name: all that a choice can fall on. */
    private final List<DecodedFrame> kept = new ArrayList<>();

    private final Map<String, Integer> seenByName = new HashMap<>();
    private boolean complete;

    PacketChoice(String capture, List<String> wanted) {
        this.capture = capture;
        this.wanted =
                wanted.stream().map(which -> which.toUpperCase(Locale.ROOT)).toList();
    }

    void offer(DecodedFrame frame) {
        boolean asked =
                wanted.stream().anyMatch(which -> isNumber(which) && test(which).test(frame));
        if (seenByName.merge(frame.name(), 1, (count, one) -> Math.min(count + one, 3)) <= 2 || asked) {
            kept.add(frame);
            complete = wanted.stream().allMatch(this::isSettled);
        }
    }

    private boolean isSettled(String which) {
        if (!which.isEmpty()) {
            return count(test(which)) >= (isNumber(which) ? 1 : Collections.frequency(wanted, which));
        }
        return first(wanted.get(0).isEmpty() ? Filters.cm() : test(wanted.get(0)))
                .filter(lead -> count(Filters.name(lead.name())) >= wanted.size())
                .isPresent();
    }

    private long count(Predicate<DecodedFrame> test) {
        return kept.stream().filter(test).count();
    }

    /** Whether no later packet could change the choice. */
    boolean isComplete() {
        return complete;
    }

    DecodedFrame one(String which) {
        return which.isEmpty()
                ? any(frame -> true).orElseThrow(() -> lacks("RDMA packet"))
                : named(which, frame -> true, "");
    }

    /** A packet of the same kind as one from another capture, or failing that the first. */
    DecodedFrame like(DecodedFrame other) {
        return first(Filters.name(other.name())).orElseGet(() -> one(""));
    }

    /** Two packets of this capture. */
    List<DecodedFrame> pair(String firstWhich, String secondWhich) {
        DecodedFrame first = one(firstWhich);
        Predicate<DecodedFrame> another = Filters.frame(first.number()).negate();
        if (secondWhich.isEmpty()) {
            return List.of(
                    first,
                    first(another.and(Filters.name(first.name())))
                            .or(() -> any(another))
                            .orElseThrow(() -> lacks("second packet to compare with")));
        }
        boolean repeated = !isNumber(secondWhich) && test(secondWhich).test(first);
        return List.of(first, repeated ? named(secondWhich, another, "second ") : one(secondWhich));
    }

    private DecodedFrame named(String which, Predicate<DecodedFrame> allowed, String ordinal) {
        return first(allowed.and(test(which)))
                .orElseThrow(() -> lacks(isNumber(which) ? "RDMA packet in frame " + which : ordinal + which));
    }

    private Optional<DecodedFrame> any(Predicate<DecodedFrame> allowed) {
        return first(allowed.and(Filters.cm())).or(() -> first(allowed));
    }

    private Optional<DecodedFrame> first(Predicate<DecodedFrame> test) {
        return kept.stream().filter(test).findFirst();
    }

    private static Predicate<DecodedFrame> test(String which) {
        return isNumber(which) ? Filters.frame(Long.parseLong(which)) : Filters.name(which);
    }

    private static boolean isNumber(String which) {
        return !which.isEmpty() && which.length() <= 18 && which.chars().allMatch(c -> c >= '0' && c <= '9');
    }

    private IllegalArgumentException lacks(String what) {
        return new IllegalArgumentException(capture + " has no " + what + "; 'rocecm decode' lists its packets");
    }
}
