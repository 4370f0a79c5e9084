package io.rocecm.testkit.conform;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a data step says of a message. */
record Shape(
        DataType type,
        boolean again,
        List<Clause> clauses,
        @Nullable Payload payload) {
    /** From one value to another, both included. */
    record Range(Amount low, Amount high) {}

    /** {@code field=1..3|7}, or another comparison with one value. */
    record Clause(int line, DataField field, ScenarioStep.Relation relation, List<Range> ranges) {
        long low(Amount.Scope scope) throws Setback {
            return field.wrap(ranges.get(0).low.in(scope));
        }

        long high(Amount.Scope scope) throws Setback {
            return field.wrap(ranges.get(0).high.in(scope));
        }

        boolean holds(long seen, Amount.Scope scope) throws Setback {
            boolean inside = false;
            for (Range range : ranges) {
                inside |= (relation == ScenarioStep.Relation.AT_MOST || order(seen, range.low.in(scope)) >= 0)
                        && (relation == ScenarioStep.Relation.AT_LEAST || order(seen, range.high.in(scope)) <= 0);
            }
            return inside != (relation == ScenarioStep.Relation.DIFFERENT);
        }

        private int order(long seen, long bound) {
            return field.equals(DataField.PSN)
                    ? Long.compare(seen, bound)
                    : Long.compareUnsigned(seen, field.wrap(bound));
        }

        String wanted(Amount.Scope scope) throws Setback {
            List<String> choices = new ArrayList<>();
            for (Range range : ranges) {
                String low = field.show(field.wrap(range.low.in(scope)));
                String high = field.show(field.wrap(range.high.in(scope)));
                choices.add(low.equals(high) ? low : low + " to " + high);
            }
            return relation.words + String.join(" or ", choices);
        }
    }

    static Shape plain(DataType type) {
        return new Shape(type, false, List.of(), null);
    }

    /** The same, with a field that lies between these values. */
    Shape with(int line, DataField field, long low, long high) {
        Range range = new Range(new Amount(low, Map.of()), new Amount(high, Map.of()));
        Clause clause = new Clause(line, field, ScenarioStep.Relation.EQUAL, List.of(range));
        return new Shape(
                type, again, Stream.concat(clauses.stream(), Stream.of(clause)).toList(), payload);
    }

    /** Gives a field these values, unless the step has its own opinion. */
    Shape orElse(int line, DataField field, long low, long high) {
        return find(field).isPresent() ? this : with(line, field, low, high);
    }

    Optional<Clause> find(DataField field) {
        return clauses.stream().filter(clause -> clause.field.equals(field)).reduce((earlier, later) -> later);
    }

    boolean namesNetworkField() {
        return clauses.stream().anyMatch(clause -> clause.field.place() == DataField.Place.NETWORK);
    }
}
