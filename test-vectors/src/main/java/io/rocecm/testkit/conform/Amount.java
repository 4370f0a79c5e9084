package io.rocecm.testkit.conform;

import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A number in a data step, such as {@code 2*$mtu+1}: a constant, and a multiple of each variable. */
record Amount(long constant, Map<Variable, Long> factors) {
    static final Amount ONE = new Amount(1, Map.of());

    private static final Pattern PART =
            Pattern.compile("([+-]|^)(?:(?:([0-9]{1,6})\\*)?\\$([a-z]+)|0x([0-9a-f]{1,16})|([0-9]{1,18}))");

    /** What is known only once the scenario runs. */
    enum Variable {
        MTU,
        ADDRESS,
        KEY,
        SIZE,
        QPN,
        DEPTH,
        MSN,
        HEARD,
        WRAP
    }

    /** The values of the variables. */
    @FunctionalInterface
    interface Scope {
        long get(Variable variable) throws Setback;
    }

    static Amount parse(WordReader words, String text) throws ScenarioFormatException {
        String sum = text.toLowerCase(Locale.ROOT).replace("_", "");
        Matcher part = PART.matcher(sum).useAnchoringBounds(false);
        Map<Variable, Long> factors = new EnumMap<>(Variable.class);
        long constant = 0;
        int at = 0;
        do {
            if (!part.region(at, sum.length()).lookingAt()) {
                throw words.error(WordReader.quote(text) + " is not a number, nor a sum such as 2*$mtu+1");
            }
            long sign = part.group(1).equals("-") ? -1 : 1;
            if (part.group(3) != null) {
                Variable variable = words.choose(
                        part.group(3),
                        List.of(Variable.values()),
                        "one of $mtu, $address, $key, $size, $qpn, $depth, $msn, $heard and $wrap");
                factors.merge(variable, sign * (part.group(2) == null ? 1 : Long.parseLong(part.group(2))), Long::sum);
            } else {
                boolean hex = part.group(4) != null;
                constant += sign * Long.parseUnsignedLong(part.group(hex ? 4 : 5), hex ? 16 : 10);
            }
            at = part.end();
        } while (at < sum.length());
        return new Amount(constant, factors);
    }

    long in(Scope scope) throws Setback {
        long sum = constant;
        for (Map.Entry<Variable, Long> factor : factors.entrySet()) {
            sum += factor.getValue() * scope.get(factor.getKey());
        }
        return sum;
    }
}
