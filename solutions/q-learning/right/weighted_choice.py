"""A defaultdict, a blend of old and new, and one weighted draw that also breaks ties at random."""

from collections import defaultdict
from functools import cache


def values(table, state, actions):
    return [table.setdefault((state, action), 0.0) for action in actions]


def update(table, state, action, reward, next_state, next_actions, alpha, gamma):
    if next_actions:
        reward -= gamma * max(values(table, next_state, next_actions))
    (old,) = values(table, state, [action])
    table[state, action] = new = (1 - alpha) * old + alpha * reward
    return new


def choose(table, state, actions, epsilon, rng):
    worth = values(table, state, actions)
    best = [value == max(worth) for value in worth]
    weights = [epsilon / len(actions) + (1 - epsilon) * is_best / sum(best) for is_best in best]
    return rng.choices(actions, weights)[0]


def train(game, episodes, alpha, gamma, epsilon, rng):
    table = defaultdict(float)
    actions = cache(game.actions)

    def play_from(state):
        if actions(state):
            action = choose(table, state, actions(state), epsilon, rng)
            after, reward = game.step(action)
            update(table, state, action, reward, after, actions(after), alpha, gamma)
            play_from(after)

    for _ in range(episodes):
        play_from(game.reset())
    return table
