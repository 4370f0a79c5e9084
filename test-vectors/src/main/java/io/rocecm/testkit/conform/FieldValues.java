package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.ServiceId;
import java.math.BigInteger;
import java.util.function.Function;

/** Turns what a step writes to the right of a field into a number. */
record FieldValues(Target target, Pace pace, Function<String, Conversation> connections) {
    BigInteger resolve(ScenarioStep.Term term, Conversation conversation) throws Setback {
        Slot slot = term.slot();
        if (term.value() instanceof ScenarioStep.Literal literal) {
            return literal.number();
        }
        if (term.value() instanceof ScenarioStep.Reference reference) {
            int shift = slot.holdsBytes() ? slot.width() - reference.slot().width() : 0;
            return follow(reference).shiftLeft(shift);
        }
        if (term.value() instanceof ScenarioStep.NearService near) {
            return BigInteger.valueOf(target.service().serviceId() + near.offset())
                    .and(slot.ones());
        }
        if (term.value() instanceof ScenarioStep.NearTimeout near) {
            return BigInteger.valueOf(pace.timeoutCode(near.offset()));
        }
        return switch ((ScenarioStep.Setting) term.value()) {
            case SERVICE -> BigInteger.valueOf(target.service().serviceId()).and(slot.ones());
            case UNUSED_SERVICE -> BigInteger.valueOf(target.unusedService()).and(slot.ones());
            case PORT -> BigInteger.valueOf(ServiceId.port(target.service().serviceId()));
            case TESTER_ADDRESS -> slot.address(conversation.local.getAddress());
            case PEER_ADDRESS -> slot.address(conversation.peer.getAddress());
            case PEER_DATA ->
                slot.filled(target.peerData()
                        .orElseThrow(() -> Setback.skip(
                                term.line(), "it needs to be told the private data that the peer sends (--peer-data)"))
                        .toBytes());
        };
    }

    int count(ScenarioStep.Value times) {
        return (times instanceof ScenarioStep.Reference reference
                        ? follow(reference)
                        : ((ScenarioStep.Literal) times).number())
                .intValue();
    }

    private BigInteger follow(ScenarioStep.Reference reference) {
        return connections
                .apply(reference.connection())
                .latest(reference.type())
                .get(reference.slot())
                .add(BigInteger.valueOf(reference.offset()))
                .and(reference.slot().ones());
    }
}
