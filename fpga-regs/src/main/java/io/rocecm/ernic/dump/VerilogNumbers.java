package io.rocecm.ernic.dump;

import java.math.BigInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Rewrites {@code 32'h0002_023d}, {@code 'd5}, {@code 4'b1010} and {@code 0xA000_0000} as plain hex with its 0x. */
final class VerilogNumbers {
    private static final Pattern LITERAL =
            Pattern.compile("(?i)(?<![\\w'])\\d{0,3}'s?([hdbo]) ?([\\p{XDigit}xz?][\\w?]{0,99})");
    private static final Pattern GROUPED =
            Pattern.compile("(?i)\\b(0x\\p{XDigit}{1,8}|\\p{XDigit}{4})(_\\p{XDigit}{1,8}){1,7}\\b");

    private VerilogNumbers() {}

    static String rewrite(String line) {
        String plain = line.indexOf('\'') < 0 ? line : LITERAL.matcher(line).replaceAll(VerilogNumbers::inHex);
        return plain.indexOf('_') < 0
                ? plain
                : GROUPED.matcher(plain).replaceAll(number -> number.group().replace("_", ""));
    }

    /** One with unknown bits stays a number that cannot be read. */
    private static String inHex(MatchResult literal) {
        int radix = switch (Character.toLowerCase(literal.group(1).charAt(0))) {
            case 'b' -> 2;
            case 'o' -> 8;
            case 'd' -> 10;
            default -> 16;
        };
        String digits = literal.group(2).replace("_", "");
        boolean known = digits.chars().allMatch(digit -> Character.digit(digit, radix) >= 0);
        return "0x" + (known ? new BigInteger(digits, radix).toString(16) : "xx");
    }
}
