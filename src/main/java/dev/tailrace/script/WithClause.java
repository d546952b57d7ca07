package dev.tailrace.script;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;

/** Flink takes {@code WITH} only inside an insert's query. People write it in front, so it is moved there. */
final class WithClause {
    private static final List<String> QUERY_STARTS = List.of("SELECT", "WITH", "VALUES");

    private WithClause() {}

    /**
     * The length of a leading {@code WITH} clause that belongs to inserts, or zero.
     *
     * @param mayStandAlone whether the clause may be the whole statement, as it may in a statement set
     */
    static int endBeforeInsert(List<Token> tokens, boolean mayStandAlone) {
        if (!tokens.get(0).is("WITH")) {
            return 0;
        }
        int depth = 0;
        for (int index = 1; index < tokens.size(); index++) {
            Token token = tokens.get(index);
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            if (depth == 0 && token.is("INSERT")) {
                return index;
            }
            if (depth == 0 && token.is("SELECT")) {
                return 0;
            }
        }
        return mayStandAlone ? tokens.size() : 0;
    }

    /** Appends tokens to a clause. If they open with their own {@code WITH}, the two lists become one. */
    static List<Token> join(List<Token> clause, List<Token> following) {
        List<Token> joined = new ArrayList<>(clause);
        joined.addAll(following);
        if (!clause.isEmpty() && !following.isEmpty() && following.get(0).is("WITH")) {
            joined.set(clause.size(), following.get(0).withText(","));
        }
        return joined;
    }

    static List<Token> moveInto(List<Token> clause, List<Token> insert) {
        int query = Iterables.indexOf(insert, token -> QUERY_STARTS.stream().anyMatch(token::is));
        if (query < 0) {
            return insert;
        }
        while (insert.get(query - 1).is("(")) {
            query--;
        }
        List<Token> moved = new ArrayList<>(insert.subList(0, query));
        moved.addAll(join(clause, insert.subList(query, insert.size())));
        return moved;
    }
}
