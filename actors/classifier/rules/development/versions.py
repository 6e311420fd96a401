"""Asking a program for its version."""

_VERSIONED = {
    "--version -v": """node npm pnpm yarn bun tsc ruby php perl gem bundle bundler rbenv rspec
        eslint prettier vite vitest elixir mix terraform tofu tflint docker nvm brew make pyenv""",
    "--version -V": """python python3 python3.9 python3.10 python3.11 python3.12 python3.13
        python3.14 cargo rustc rustup rustfmt pip pip3 uv ruff mypy poetry pdm conda composer deno
        pytest psql rubocop""",
    "--version -version": "java javac kotlin kotlinc scala scalac swift swiftc ffmpeg",
    "--version -v -version": "mvn gradle",
    "--version": """git git-lfs hg svn gh glab jq yq rg fd curl wget bash zsh fish just task mise
        asdf fnm volta direnv gcc g++ cc clang clang++ clang-format clang-tidy cmake ctest ninja
        meson protoc pkg-config npx corepack biome jest mocha playwright tsx turbo nx esbuild
        stylelint oxlint pipenv pipx hatch rye pixi mamba micromamba uvx black isort flake8 pylint
        pyright bandit coverage tox nox pre-commit vulture radon deptry codespell pipdeptree twine
        rake rails standardrb brakeman reek pod phpunit pest phpstan psalm phpcs phpmd pint
        php-cs-fixer dotnet flutter dart fvm swiftlint swiftformat xcrun ktlint detekt ghc cabal
        stack julia R Rscript golangci-lint staticcheck shellcheck shfmt yamllint hadolint
        actionlint markdownlint sqlfluff buf tfsec checkov conftest cfn-lint ansible ansible-lint
        ansible-playbook terragrunt packer podman docker-compose sqlite3 mysql redis-cli
        redis-server pg_dump pandoc""",
    "version": """terraform tofu helm kustomize kube-linter kube-score opa zig swiftlint hugo
        openssl""",
    "-v": "lua kubeconform",
}


def _by_program() -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for flags, names in _VERSIONED.items():
        for name in names.split():
            found[name] = (*found.get(name, ()), *flags.split())
    return found


# The arguments that, given alone, only print a version.
VERSION_FLAGS = _by_program()
