package io.rocecm.testkit.explore;

import io.rocecm.api.EndReason;
import io.rocecm.api.QueuePair;
import io.rocecm.codec.cm.Mad;
import io.rocecm.fsm.State;
import io.rocecm.testkit.internal.Agreement;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Walks every interleaving of one connection between two real state machines, up to a number of faults. Interleavings
 * that give each side the same inputs, and leave the same frames on the wire, have the same future, which is walked
 * once.
 */
final class Explorer {
    /** Far above the longest path that bounded retries allow. */
    private static final int MOST_STEPS = 200;

    /**
     * What an exploration covered.
     *
     * @param paths the interleavings from the first REQ to the point where nothing is left to happen
     * @param states those in which each side was seen between two steps
     */
    record Coverage(
            BigInteger paths, int situations, Map<ScriptedMachine.Role, Set<State>> states, Set<EndReason> endings) {}

    /** One side, and the frames on their way to it, oldest first. */
    private record Half(Position position, List<Input.Message> incoming) {
        Half plus(List<Input.Message> more) {
            return more.isEmpty()
                    ? this
                    : new Half(
                            position,
                            Stream.concat(incoming.stream(), more.stream()).toList());
        }

        Half without(int index) {
            List<Input.Message> rest = new ArrayList<>(incoming);
            rest.remove(index);
            return new Half(position, List.copyOf(rest));
        }

        boolean isBusy() {
            return !incoming.isEmpty() || position.hasWorkDue;
        }
    }

    private record Situation(Half client, Half server, int faults) {
        static Situation of(Half one, Half other, int faults) {
            return one.position().role == ScriptedMachine.Role.CLIENT
                    ? new Situation(one, other, faults)
                    : new Situation(other, one, faults);
        }
    }

    /** @param how what befell the input, if anything */
    private record Choice(Half actor, Half other, Input input, int faults, String how) {
        @Override
        public String toString() {
            return actor.position().role + ": " + input + how;
        }
    }

    private static final String LOST = ", but it is lost";

    private final int mostFaults;
    private final Map<Situation, BigInteger> pathsFrom = new HashMap<>();
    private final Deque<Choice> path = new ArrayDeque<>();

    private Explorer(int mostFaults) {
        this.mostFaults = mostFaults;
    }

    /**
     * @param wire changes each message on its way, for tests of the explorer itself
     * @throws AssertionError with the choices that led to it, if an invariant breaks
     */
    static Coverage explore(int mostFaults, int cmRetries, UnaryOperator<Mad> wire) {
        Position.Context context = new Position.Context(cmRetries, wire);
        Position client = new Position(context, ScriptedMachine.Role.CLIENT, List.of());
        Position server = new Position(context, ScriptedMachine.Role.SERVER, List.of());
        Explorer explorer = new Explorer(mostFaults);
        try {
            BigInteger paths =
                    explorer.walk(new Situation(new Half(client, List.of()), new Half(server, client.sent), 0));
            return new Coverage(paths, explorer.pathsFrom.size(), context.states, context.endings);
        } catch (AssertionError | RuntimeException e) {
            String choices =
                    explorer.path.stream().map(choice -> "\n  " + choice).collect(Collectors.joining());
            throw new AssertionError(e.getMessage() + ", after:" + choices, e);
        }
    }

    public static void main(String[] args) {
        if (!String.join(" ", args).matches("[0-9] (1[0-5]|[0-9])")) {
            System.err.println("give the most faults (0 to 9) and the CM retries (0 to 15), such as: 3 1");
            System.exit(2);
        }
        System.out.println(explore(Integer.parseInt(args[0]), Integer.parseInt(args[1]), UnaryOperator.identity()));
    }

    private BigInteger walk(Situation now) {
        BigInteger known = pathsFrom.get(now);
        if (known != null) {
            return known;
        }
        check(now);
        List<Choice> choices = new ArrayList<>();
        addChoices(now.client(), now.server(), choices);
        addChoices(now.server(), now.client(), choices);
        BigInteger paths = BigInteger.ZERO;
        for (Choice choice : choices) {
            if (now.faults() + choice.faults() <= mostFaults) {
                path.addLast(choice);
                paths = paths.add(walk(take(choice, now.faults() + choice.faults())));
                path.removeLast();
            }
        }
        paths = paths.max(BigInteger.ONE);
        pathsFrom.put(now, paths);
        return paths;
    }

    private static void addChoices(Half actor, Half other, List<Choice> choices) {
        for (int i = 0; i < actor.incoming().size(); i++) {
            Input input = Input.receive(actor.incoming().get(i));
            if (i == 0) {
                choices.add(new Choice(actor.without(i), other, input, 0, ""));
                choices.add(new Choice(actor.without(i), other, input, 1, LOST));
                choices.add(new Choice(actor, other, input, 1, ", and a copy follows"));
            } else {
                choices.add(new Choice(actor.without(i), other, input, 1, ", ahead of its turn"));
                choices.add(new Choice(actor, other, input, 2, ", ahead of its turn, and a copy follows"));
            }
        }
        for (Input input : actor.position().possible) {
            if (input.kind() == Input.Kind.TIMER && (actor.isBusy() || other.isBusy())) {
                choices.add(new Choice(actor, other, input, 1, ", before a late frame, decision or device"));
            } else if (input.kind() != Input.Kind.FIRST_DATA
                    || actor.position().getsData(input.attempt(), other.position())) {
                choices.add(new Choice(actor, other, input, input.kind().isFault() ? 1 : 0, ""));
            }
        }
    }

    private static Situation take(Choice choice, int faults) {
        if (choice.how().equals(LOST)) {
            return Situation.of(choice.actor(), choice.other(), faults);
        }
        Position moved = choice.actor().position().after(choice.input());
        return Situation.of(
                new Half(moved, choice.actor().incoming()), choice.other().plus(moved.sent), faults);
    }

    /** What takes both sides to judge. {@link ScriptedMachine} checks the rest. */
    private void check(Situation now) {
        Position client = now.client().position();
        Position server = now.server().position();
        requireMirrored(client, server);
        requireMirrored(server, client);
        if (path.size() > MOST_STEPS) {
            throw new AssertionError("it does not settle");
        }
        boolean quiet = !now.client().isBusy() && !now.server().isBusy();
        if (quiet && now.faults() == 0 && client.isConnected != server.isConnected) {
            throw new AssertionError("without any fault, only one side is connected");
        }
    }

    private static void requireMirrored(Position side, Position peer) {
        for (QueuePair ours : side.established) {
            if (peer.prepared.stream().noneMatch(theirs -> Agreement.mirror(ours, theirs))) {
                throw new AssertionError(
                        "the ends disagree: the " + side.role + " has " + ours + ", and its peer ran " + peer.prepared);
            }
        }
    }
}
