# caught-by: test_train_example
# advice: After 200 games, your table knows little about the winning move. Do you keep the same
#   table for all episodes? Do you also call `update` after the last move of a game?
def update(table, state, action, reward, next_state, next_actions, alpha, gamma):
    best = max([table.get((next_state, a), 0) for a in next_actions], default=0)
    old = table.get((state, action), 0)
    table[state, action] = old + alpha * (reward - gamma * best - old)
    return table[state, action]


def choose(table, state, actions, epsilon, rng):
    if rng.random() < epsilon:
        return rng.choice(actions)
    return max(actions, key=lambda a: table.get((state, a), 0))


def train(game, episodes, alpha, gamma, epsilon, rng):
    for _ in range(episodes):
        table = {}
        state = game.reset()
        while game.actions(state):
            action = choose(table, state, game.actions(state), epsilon, rng)
            after, reward = game.step(action)
            update(table, state, action, reward, after, game.actions(after), alpha, gamma)
            state = after
    return table
