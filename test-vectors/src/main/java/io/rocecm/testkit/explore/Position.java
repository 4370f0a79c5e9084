package io.rocecm.testkit.explore;

import io.rocecm.api.EndReason;
import io.rocecm.api.QueuePair;
import io.rocecm.codec.cm.Mad;
import io.rocecm.fsm.State;
import io.rocecm.testkit.internal.Agreement;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One side after one sequence of inputs, as seen from outside. The state machine is deterministic, so the sequence is
 * the state: nothing is copied out of it, and each new position is reached by replaying from the start.
 */
final class Position {
    /** What all positions of an exploration share. */
    static final class Context {
        final Map<ScriptedMachine.Role, Set<State>> states = new EnumMap<>(ScriptedMachine.Role.class);
        final Set<EndReason> endings = EnumSet.noneOf(EndReason.class);

        private final int cmRetries;
        private final UnaryOperator<Mad> wire;
        private final Map<Mad, Input.Message> messages = new HashMap<>();

        Context(int cmRetries, UnaryOperator<Mad> wire) {
            this.cmRetries = cmRetries;
            this.wire = wire;
        }
    }

    final ScriptedMachine.Role role;

    /** By the last input. */
    final List<Input.Message> sent;

    final List<Input> possible;
    final boolean hasWorkDue;
    final boolean isConnected;

    /** Every queue pair that has ever run here. */
    final List<QueuePair> prepared;

    final List<QueuePair> established;

    private final Context context;
    private final List<Input> inputs;
    private final List<Optional<QueuePair>> programmed;
    private final Map<Input, Position> next = new HashMap<>();

    Position(Context context, ScriptedMachine.Role role, List<Input> inputs) {
        this.context = context;
        this.role = role;
        this.inputs = List.copyOf(inputs);
        ScriptedMachine side = new ScriptedMachine(role, context.cmRetries);
        inputs.forEach(side::apply);

        sent = side.sent.stream()
                .map(mad -> context.messages.computeIfAbsent(context.wire.apply(mad), Input.Message::new))
                .toList();
        possible = List.copyOf(side.possible());
        hasWorkDue = possible.stream().anyMatch(input -> input.kind().isDue());
        isConnected = side.attempts.stream().anyMatch(attempt -> attempt.state() == State.ESTABLISHED);
        prepared = List.copyOf(side.prepared);
        established = side.attempts.stream()
                .flatMap(attempt -> Stream.ofNullable(attempt.established))
                .toList();
        programmed =
                side.attempts.stream().map(ScriptedMachine.Attempt::programmed).toList();
        for (ScriptedMachine.Attempt attempt : side.attempts) {
            context.states
                    .computeIfAbsent(role, none -> EnumSet.noneOf(State.class))
                    .add(attempt.state());
            if (attempt.ending != null) {
                context.endings.add(attempt.ending.reason());
            }
        }
    }

    Position after(Input input) {
        return next.computeIfAbsent(input, last -> {
            List<Input> longer = new ArrayList<>(inputs);
            longer.add(last);
            return new Position(context, role, longer);
        });
    }

    /** Data reaches a queue pair only from an established peer that aims at it. */
    boolean getsData(int attempt, Position peer) {
        return programmed.get(attempt).stream()
                .anyMatch(ours -> peer.established.stream().anyMatch(theirs -> Agreement.mirror(ours, theirs)));
    }
}
