package io.rocecm.testkit.conform;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One operation of a generated test. Any values make sense, in any order, and 0 is the simplest of each.
 *
 * @param size which of the lengths around the MTU
 * @param place which of a few offsets, so that operations often overlap
 * @param mishap what befalls it on the way, or in which way it is wrong
 * @param part which packet that befalls
 */
record Move(Kind kind, int size, int place, int mishap, int part) {
    static final int MOST = 50;
    static final int CHOICES = 8;

    private static final int MOST_RANDOM = 12;

    /** What the tester does. */
    enum Kind {
        WRITE,
        READ,
        SEND,
        /** An old request turns up again. */
        STRAGGLER,
        /** A request that must be refused, which ends the test. */
        INVALID,
        REQ,
        RTU,
        DREQ,
        /** A message that must not end the connection. */
        FALSE_END
    }

    /** Those that a peer can take. One that is listed twice is drawn twice as often. */
    static List<Kind> kinds(Suite suite, boolean region, boolean echo, boolean breakable) {
        List<Kind> kinds = new ArrayList<>();
        if (suite != Suite.CM && (region || echo)) {
            kinds.addAll(Collections.nCopies(region ? 4 : 0, Kind.WRITE));
            kinds.addAll(Collections.nCopies(region ? 4 : 0, Kind.READ));
            kinds.addAll(Collections.nCopies(echo ? 3 : 0, Kind.SEND));
            kinds.addAll(Collections.nCopies(2, Kind.STRAGGLER));
            kinds.addAll(Collections.nCopies(region && breakable ? 1 : 0, Kind.INVALID));
        }
        if (suite != Suite.DATA) {
            kinds.addAll(List.of(Kind.REQ, Kind.REQ, Kind.RTU, Kind.DREQ, Kind.DREQ, Kind.FALSE_END));
        }
        return kinds;
    }

    static Move of(int number, List<Kind> kinds) {
        SplittableRandom random = new SplittableRandom(number);
        Kind kind = kinds.get(random.nextInt(kinds.size()));
        int[] choices = random.ints(4, 0, CHOICES).toArray();
        return new Move(kind, choices[0], choices[1], choices[2], choices[3]);
    }

    static List<Move> random(long seed, List<Kind> kinds) {
        SplittableRandom random = new SplittableRandom(seed);
        return random.ints(random.nextInt(2, MOST_RANDOM + 1))
                .mapToObj(number -> of(number, kinds))
                .toList();
    }

    Stream<Move> simpler() {
        return Stream.of(
                        Stream.of(new Move(kind, size, place, 0, 0), new Move(kind, size, 0, mishap, part)),
                        IntStream.range(0, size).mapToObj(less -> new Move(kind, less, place, mishap, part)),
                        Stream.of(new Move(kind, size, place, mishap, 0)))
                .flatMap(moves -> moves)
                .filter(move -> !move.equals(this));
    }
}
