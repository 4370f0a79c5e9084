package io.rocecm.testkit.conform;

/**
 * A field that was not as a scenario wants it.
 *
 * @param field its name in scenarios, such as {@code reason} or {@code deth.sourceQp}
 * @param wanted for people, such as {@code at most 5 (4096 bytes)}
 * @param seen for people
 */
public record Mismatch(String field, String wanted, String seen) {}
