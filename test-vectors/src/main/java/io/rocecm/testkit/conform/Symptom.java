package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.MessageType;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What stopped a scenario, in a form that can be compared with another's.
 *
 * @param due the message that a step waited for; null in a silence
 * @param came the packet that was at fault; null if none came
 * @param mismatches its fields that were wrong, if it was the one that was due
 */
record Symptom(
        @Nullable Enum<?> due, boolean dueAgain, @Nullable Packet came, List<Mismatch> mismatches) {
    static Symptom missing(ScenarioStep.Expect step) {
        return new Symptom(step.type(), step.again(), null, List.of());
    }

    static Symptom instead(ScenarioStep.Expect step, Packet came) {
        return new Symptom(step.type(), step.again(), came, List.of());
    }

    static Symptom unwanted(Packet came) {
        return new Symptom(null, false, came, List.of());
    }

    static Symptom wrong(CmPacket came, List<Mismatch> mismatches) {
        return new Symptom(came.type, false, came, mismatches);
    }

    List<String> wrongFields() {
        return mismatches.stream().map(Mismatch::field).toList();
    }

    /** Whether a peer with this symptom was bound to show the other too. */
    boolean explains(Symptom other) {
        if (!Objects.equals(due, other.due) || dueAgain != other.dueAgain) {
            return false;
        }
        if (!mismatches.isEmpty() && !other.mismatches.isEmpty()) {
            return wrongFields().containsAll(other.wrongFields());
        }
        return mismatches.isEmpty() == other.mismatches.isEmpty() && title(came).equals(title(other.came));
    }

    /** The peer ignored or refused a request, as it also does while it is busy with an earlier one. */
    boolean looksBusy() {
        boolean refused = due == MessageType.REP && came instanceof CmPacket rej && rej.type == MessageType.REJ;
        boolean ignored = came == null && (due == MessageType.REP || due == MessageType.REJ);
        return !dueAgain && (refused || ignored);
    }

    /** A data packet or its answer may simply have been lost, which the tester does not make up for. */
    boolean looksLost() {
        return due instanceof DataType && came == null;
    }

    static String title(@Nullable Packet packet) {
        return packet == null ? "" : packet.title();
    }
}
