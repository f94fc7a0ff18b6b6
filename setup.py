"""Maps `flows/`, `tasks/` and `studies/` into the one package, which `pyproject.toml` cannot do with discovery."""

from setuptools import find_namespace_packages, setup

FOLDERS = {"igarape.flows": "flows", "igarape.tasks": "tasks", "igarape.studies": "studies"}

setup(
    package_dir={"igarape": "src/igarape", **FOLDERS},
    packages=[*find_namespace_packages("src", include=["igarape", "igarape.*"], exclude=["*.__pycache__"]), *FOLDERS],
    package_data={"": ["py.typed", "*.yaml", "*.po", "*.json", "*.html", "*.css"]},
)
