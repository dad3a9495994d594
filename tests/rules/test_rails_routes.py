import pytest

from interlock.codebase.routes.rails import rails_routes
from interlock.languages.source_file import SourceFile


def routes_in(path, text):
    found = rails_routes(SourceFile(path, text.encode()))
    return {f"{method} /{'/'.join(filter(None, url.split('/')))} {helper}" for method, url, helper in found}


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        ("resources :stories, only: %i[index edit]", {"get /stories stories", "get /stories/:id/edit edit_story"}),
        ("resource :session, only: :destroy", {"delete /session session"}),
        (
            "resources :taxes, except: [:index, :new, :create, :show, :edit, :destroy]",
            {"patch /taxes/:id tax", "put /taxes/:id tax"},
        ),
        ("namespace :admin do\n resources :users, only: :new\nend", {"get /admin/users/new new_admin_user"}),
        (
            "resources :orders, only: [] do\n member { post :ship }\n get :open, on: :collection\nend",
            {"post /orders/:id/ship ship_order", "get /orders/open open_orders"},
        ),
        (
            "resources :orders, only: [] do\n resources :items, only: :create\nend",
            {"post /orders/:id/items order_items"},
        ),
        ('get "/s/:id" => "stories#show", :as => "short"', {"get /s/:id short"}),
        ('scope "/v1" do\n get "about", to: "pages#about"\nend', {"get /v1/about about"}),
        ('root "home#index"', {"get / root"}),
    ],
)
def test_routes_are_read_with_their_paths_and_names(drawn, expected):
    assert routes_in("config/routes.rb", f"Rails.application.routes.draw do\n{drawn}\nend\n") == expected


def test_a_controller_has_the_routes_of_its_usual_actions():
    controller = "class Admin::UsersController\n  def show\n  end\n\n  def user_params\n  end\nend\n"
    assert routes_in("app/controllers/admin/users_controller.rb", controller) == {"get /admin/users/:id admin_user"}
