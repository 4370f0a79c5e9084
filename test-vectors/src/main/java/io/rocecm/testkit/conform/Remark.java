package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.MessageType;
import java.util.List;
import java.util.function.Predicate;

/** The text of a {@code catches} or {@code effect} line, and the symptoms of which it is true. */
record Remark(String text, Predicate<Symptom> fits) {
    /** Reads {@code [when SIGN:] TEXT}. */
    static Remark parse(WordReader line, String prose) throws ScenarioFormatException {
        String[] parts = prose.split(": ", 2);
        WordReader sign = line.within(parts[0]);
        if (!sign.take("when")) {
            return always(prose);
        }
        if (parts.length < 2) {
            throw line.error("a colon and some text must follow, as in 'when no DREP: it hangs'");
        }
        boolean absent = sign.take("no");
        MessageType type = TermParser.type(sign, sign.next("a message, such as REJ,"));
        Predicate<Symptom> fits = absent
                ? symptom -> symptom.due() == type && symptom.came() == null
                : symptom -> symptom.came() instanceof CmPacket message && message.type == type;
        while (!absent && !sign.isEmpty()) {
            fits = fits.and(field(sign, type));
        }
        sign.end();
        return new Remark(parts[1], fits);
    }

    static Remark always(String text) {
        return new Remark(text, symptom -> true);
    }

    private static Predicate<Symptom> field(WordReader sign, MessageType type) throws ScenarioFormatException {
        if (!sign.peek().contains("=")) {
            String name = TermParser.slot(sign, type, sign.next("a field")).name();
            return symptom -> symptom.wrongFields().contains(name);
        }
        if (sign.peek().contains("$")) {
            throw sign.error("after 'when' a value must be written out");
        }
        List<ScenarioStep.Term> terms = new TermParser(Scenario.Version.TWO).term(sign, "", type, false);
        return symptom -> symptom.came() instanceof CmPacket message
                && terms.stream()
                        .allMatch(term -> term.relation()
                                .holds(message.get(term.slot()), ((ScenarioStep.Literal) term.value()).number()));
    }
}
