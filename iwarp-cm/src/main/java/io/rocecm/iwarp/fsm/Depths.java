package io.rocecm.iwarp.fsm;

/**
 * Our end's read depths.
 *
 * @param ird how many Read Requests we serve at once
 * @param ord how many we may have outstanding
 */
public record Depths(int ird, int ord) {}
