package dev.tailrace.plan;

import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.mysql.Verification;

/**
 * The captured table and the topic that copies it.
 *
 * @param onlyReader whether nothing else in the job reads the table. Others hold what the job's state says that they
 *     were sent, which is what the topic holds only while the two are in step.
 * @param fromSnapshot whether the topic was given the rows that were there before it
 */
public record CopiedTable(TopicCopy topic, Verification verification, boolean onlyReader, boolean fromSnapshot) {}
