package io.rocecm.testkit.conform;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** The words of one line of a scenario, taken from left to right. */
final class WordReader {
    private static final Pattern SPACE = Pattern.compile("\\s+", Pattern.UNICODE_CHARACTER_CLASS);
    private static final Pattern AROUND_RELATION = Pattern.compile(" ?([!<>]?=) ?");
    private static final Pattern AROUND_SIGN = Pattern.compile("(\\$[\\w.@]++) ?([+-]) ?");
    private static final int LONGEST_QUOTE = 40;

    final int line;
    private final String source;
    private final String text;
    private final Deque<String> left = new ArrayDeque<>();

    WordReader(String source, int line, String raw) {
        this.source = source;
        this.line = line;
        text = SPACE.matcher(raw).replaceAll(" ").strip();
        String code = text.split("#", 2)[0].strip();
        if (!code.isEmpty()) {
            code = AROUND_RELATION.matcher(code).replaceAll("$1");
            Collections.addAll(
                    left, AROUND_SIGN.matcher(code).replaceAll("$1$2").split(" ", -1));
        }
    }

    /** The words of a part of this line. */
    WordReader within(String part) {
        return new WordReader(source, line, part);
    }

    boolean isEmpty() {
        return left.isEmpty();
    }

    /** The next word, or an empty string. */
    String peek() {
        return Objects.requireNonNullElse(left.peek(), "");
    }

    /** Takes the next word if it is this one, in any case. */
    boolean take(String word) {
        boolean found = peek().equalsIgnoreCase(word);
        if (found) {
            left.remove();
        }
        return found;
    }

    String next(String wanted) throws ScenarioFormatException {
        if (left.isEmpty()) {
            throw error("the line ends where " + wanted + " should follow");
        }
        return left.remove();
    }

    /** Puts a word back, to be taken next. */
    void push(String word) {
        if (!word.isEmpty()) {
            left.addFirst(word);
        }
    }

    /** Takes a word that is the name of one of the choices, in any case. */
    <E extends Enum<E>> E oneOf(List<E> choices, String wanted) throws ScenarioFormatException {
        return choose(next(wanted), choices, wanted);
    }

    <E extends Enum<E>> E choose(String word, List<E> choices, String wanted) throws ScenarioFormatException {
        return choices.stream()
                .filter(choice -> choice.name().equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() -> error(quote(word) + " is not " + wanted));
    }

    /** All that follows the line's first word. A # is text here, as in "bug #12". */
    String prose() throws ScenarioFormatException {
        int space = text.indexOf(' ');
        if (space < 0) {
            throw error("the line ends where some text should follow");
        }
        left.clear();
        return text.substring(space + 1);
    }

    void end() throws ScenarioFormatException {
        if (!left.isEmpty()) {
            throw error(quote(peek()) + " does not belong here");
        }
    }

    ScenarioFormatException error(String problem) {
        return new ScenarioFormatException(source, line, problem);
    }

    static String quote(String word) {
        return "'" + (word.length() > LONGEST_QUOTE ? word.substring(0, LONGEST_QUOTE) + "..." : word) + "'";
    }
}
