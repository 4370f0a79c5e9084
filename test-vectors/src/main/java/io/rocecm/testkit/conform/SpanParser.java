package io.rocecm.testkit.conform;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a time, such as {@code 250ms} or {@code 1T+4A}. */
final class SpanParser {
    private static final List<String> UNITS = List.of("us", "ms", "s", "t", "a");
    private static final Pattern PART = Pattern.compile("([0-9]{1,9}(?:\\.[0-9]{1,9})?)(us|ms|s|t|a|)");

    private SpanParser() {}

    static ScenarioStep.Span parse(WordReader words, Scenario.Version version) throws ScenarioFormatException {
        ScenarioStep.Span sum = part(words, version);
        while (next(words).equals("+")) {
            version.require(Scenario.Version.TWO, words, "a sum of times");
            words.take("+");
            sum = sum.plus(part(words, version));
        }
        if (sum.nanos() > ScenarioStep.Span.LONGEST.toNanos()) {
            throw words.error("a time is at most 600s");
        }
        return sum;
    }

    private static ScenarioStep.Span part(WordReader words, Scenario.Version version) throws ScenarioFormatException {
        next(words);
        String word = words.next("a time");
        Matcher time = PART.matcher(word.toLowerCase(Locale.ROOT));
        String unit = time.matches() ? time.group(2) : "";
        if (time.matches() && unit.isEmpty()) {
            next(words);
            unit = UNITS.stream().filter(words::take).findFirst().orElse("");
        }
        if (unit.isEmpty()) {
            throw words.error(WordReader.quote(word) + " is not a time such as 250ms, 1.5s or 2T");
        }
        if (unit.equals("us") || unit.equals("a")) {
            version.require(Scenario.Version.TWO, words, "the unit of " + WordReader.quote(word));
        }
        double amount = Double.parseDouble(time.group(1));
        return switch (unit) {
            case "t" -> new ScenarioStep.Span(0, amount, 0);
            case "a" -> new ScenarioStep.Span(0, 0, amount);
            case "s" -> new ScenarioStep.Span(amount * 1e9, 0, 0);
            case "ms" -> new ScenarioStep.Span(amount * 1e6, 0, 0);
            default -> new ScenarioStep.Span(amount * 1e3, 0, 0);
        };
    }

    /** Makes a plus sign in the next word a word of its own, unless that word is a field. Returns the next word. */
    private static String next(WordReader words) throws ScenarioFormatException {
        String word = words.peek();
        int plus = word.indexOf('+');
        if (plus >= 0 && word.length() > 1 && !word.contains("=")) {
            words.next("a time");
            int cut = Math.max(plus, 1);
            words.push(word.substring(cut));
            words.push(word.substring(0, cut));
        }
        return words.peek();
    }
}
